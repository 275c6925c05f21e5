#include "lowering/input/arrays/Places.h"

#include "flang/Optimizer/Builder/HLFIRTools.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

using Kind = Place::Kind;

void trace(Place &place, Value address);

void startAt(Place &place, Value root, Kind kind) {
  place.root = root;
  place.kind = kind;
}

void traceView(Place &place, Value view, Value whole) {
  trace(place, whole);
  place.path.push_back({.view = view});
}

/// The subscripts that have the triplets, if the place is a section so far.
Place::Step *findSection(Place &place) {
  for (Place::Step &step : llvm::reverse(place.path)) {
    if (step.view)
      break;
    if (llvm::any_of(step.subscripts, [](auto &subscript) { return subscript.stride != 0; }))
      return &step;
  }
  return nullptr;
}

Place::Step &addWholeSection(Place &place, size_t rank) {
  place.path.emplace_back().subscripts.assign(rank, {{.terms = {}, .constant = 1}, 1});
  return place.path.back();
}

/// Applies the subscripts of `designate` to a section's triplets, unless a stride is not constant.
bool narrow(Place::Step &section, hlfir::DesignateOp designate) {
  ValueRange indices = designate.getIndices();
  ArrayRef<bool> isTriplet = designate.getIsTriplet();
  SmallVector<Place::Subscript, 0> narrowed = section.subscripts;
  for (Place::Subscript &subscript : narrowed) {
    if (subscript.stride == 0)
      continue;
    if (isTriplet.empty())
      return false;
    bool staysOpen = isTriplet.consume_front();
    std::optional<int64_t> stride = staysOpen ? constantOf(indices[2]) : 0;
    if (!stride || !llvm::isInt<16>(*stride) || !llvm::isInt<16>(subscript.stride))
      return false;
    subscript.first.add(indices.front(), subscript.stride);
    subscript.first.constant -= subscript.stride;
    subscript.stride *= *stride;
    indices = indices.drop_front(staysOpen ? 3 : 1);
  }
  section.subscripts = std::move(narrowed);
  return true;
}

void traceDesignator(Place &place, hlfir::DesignateOp designate) {
  trace(place, designate.getMemref());
  hlfir::Entity base(designate.getMemref());
  StringAttr component = designate.getComponentAttr();
  size_t rank = designate.getIsTriplet().size();
  // A part of each element of a whole array, which is then numbered from 1.
  if (base.isArray() && (component || rank == 0) && !findSection(place)) {
    if (base.mayHaveNonDefaultLowerBounds())
      return place.path.push_back({.view = designate});
    addWholeSection(place, base.getRank());
  }
  if (component)
    place.path.push_back({.component = component});
  if (rank == 0)
    return;
  Place::Step *section = component ? nullptr : findSection(place);
  if (!narrow(section ? *section : addWholeSection(place, rank), designate))
    place.path.push_back({.view = designate});
}

void traceDeclaration(Place &place, hlfir::DeclareOp declare, Value result) {
  auto variable = cast<fir::FortranVariableOpInterface>(*declare);
  if (variable.isCrayPointee())
    return;
  if (declare.getDummyScope() || variable.isHostAssoc()) {
    startAt(place, declare.getMemref(), Kind::Argument);
    place.path.push_back({.view = result});
  } else {
    traceView(place, result, declare.getMemref());
  }
  place.isTarget |= variable.isTarget();
  place.isExposed |= variable.isHostAssoc() || variable.isCapturedInInternalProcedure();
}

bool isNameless(fir::AllocaOp variable) {
  return variable && variable.getUniqName().value_or("").empty();
}

void traceLoad(Place &place, fir::LoadOp load) {
  if (fir::isPointerType(load.getType()))
    startAt(place, load, Kind::Pointer);
  else if (isa<fir::BaseBoxType>(load.getType()) &&
           !isNameless(load.getMemref().getDefiningOp<fir::AllocaOp>()))
    traceView(place, load, load.getMemref());
}

/// Flang maps an array that has a descriptor by a copy of that.
Value mappedVariable(omp::MapInfoOp map) {
  if (!isa<fir::BaseBoxType>(fir::unwrapRefType(map.getVarPtr().getType())) ||
      !isNameless(map.getVarPtr().getDefiningOp<fir::AllocaOp>()))
    return map.getVarPtr();
  for (Operation *user : map.getVarPtr().getUsers())
    if (auto store = dyn_cast<fir::StoreOp>(user))
      return store.getValue();
  return nullptr;
}

void traceArgument(Place &place, BlockArgument argument) {
  Operation *owner = argument.getOwner()->getParentOp();
  if (isa<hlfir::EvaluateInMemoryOp>(owner))
    return startAt(place, argument, Kind::Temporary);
  auto clauses = dyn_cast<omp::BlockArgOpenMPOpInterface>(owner);
  if (!clauses)
    return;
  if (llvm::is_contained(clauses.getPrivateBlockArgs(), argument) ||
      llvm::is_contained(clauses.getReductionBlockArgs(), argument))
    return startAt(place, argument, Kind::Variable);
  SmallVector<std::pair<Value, BlockArgument>> pairs;
  clauses.getBlockArgsPairs(pairs);
  for (auto [outside, inside] : pairs)
    if (auto map = outside.getDefiningOp<omp::MapInfoOp>(); map && inside == argument)
      if (Value variable = mappedVariable(map))
        traceView(place, argument, variable);
}

void trace(Place &place, Value address) {
  Operation *op = address.getDefiningOp();
  if (!op) {
    traceArgument(place, cast<BlockArgument>(address));
  } else if (auto designate = dyn_cast<hlfir::DesignateOp>(op)) {
    traceDesignator(place, designate);
  } else if (auto declare = dyn_cast<hlfir::DeclareOp>(op)) {
    traceDeclaration(place, declare, address);
  } else if (auto load = dyn_cast<fir::LoadOp>(op)) {
    traceLoad(place, load);
  } else if (auto global = dyn_cast<fir::AddrOfOp>(op)) {
    startAt(place, address, Kind::Variable);
    place.global = global.getSymbol();
    place.isExposed = true;
  } else if (isa<fir::AllocaOp, fir::AllocMemOp, hlfir::AssociateOp>(op)) {
    bool isNamed = isa<fir::AllocaOp>(op) && !isNameless(cast<fir::AllocaOp>(op));
    startAt(place, op->getResult(0), isNamed ? Kind::Variable : Kind::Temporary);
    place.path.push_back({.view = address});
  } else if (isa<fir::ConvertOp, fir::EmboxOp, fir::ReboxOp, fir::BoxAddrOp, fir::CoordinateOp,
                 fir::EmboxCharOp, fir::UnboxCharOp, hlfir::ParentComponentOp,
                 omp::ThreadprivateOp>(op)) {
    traceView(place, address, op->getOperand(0));
  }
}

/// A pointer leads only to its own type, or to a part of a record or of a complex number.
bool haveUnrelatedTypes(const Place &a, const Place &b) {
  auto isSimple = [](Type type) { return fir::isa_trivial(type) && !isa<ComplexType>(type); };
  return a.elementType != b.elementType && isSimple(a.elementType) && isSimple(b.elementType);
}

bool mayShareMemory(const Place &a, const Place &b) {
  if (a.kind == Kind::Unknown || b.kind == Kind::Unknown)
    return true;
  auto isTarget = [](const Place &place) { return place.isTarget || place.kind == Kind::Pointer; };
  return isTarget(a) && isTarget(b) && std::max(a.kind, b.kind) >= Kind::Argument &&
         !(std::max(a.kind, b.kind) == Kind::Pointer && haveUnrelatedTypes(a, b));
}

/// Finds what it takes for two paths from one root to lead to the same memory.
class PathComparison {
public:
  PathComparison(ArrayRef<Value> indices, const LoopValues &values)
      : distance(indices.size()), indices(indices), values(values) {}

  bool canMeet(ArrayRef<Place::Step> first, ArrayRef<Place::Step> second) {
    for (auto [a, b] : llvm::zip(first, second)) {
      if (a.component && b.component) {
        if (a.component != b.component)
          return false;
      } else if (a.view && b.view) {
        if (!values.isInvariant(a.view) || !values.areEqual(a.view, b.view))
          break;
      } else if (a.subscripts.empty() || a.subscripts.size() != b.subscripts.size()) {
        break;
      }
      for (auto [x, y] : llvm::zip(a.subscripts, b.subscripts))
        if (x.stride == 0 && y.stride == 0 && !canBeEqual(x.first, y.first))
          return false;
    }
    return true;
  }

  Distance distance;

private:
  /// Solves `factor * i + a == factor * j + b` for `j - i`, or for the index if only one side has
  /// it. Any other form tells nothing.
  bool canBeEqual(const Sum &a, const Sum &b) {
    SmallVector<int64_t> factors(indices.size()), otherFactors(indices.size());
    Sum rest;
    if (!split(a, 1, factors, rest) || !split(b, -1, otherFactors, rest) ||
        llvm::any_of(llvm::make_second_range(rest.terms), isNonzero) ||
        llvm::count_if(factors, isNonzero) > 1)
      return true;
    int64_t gap = a.constant - b.constant;
    int64_t *factor = llvm::find_if(factors, isNonzero);
    if (llvm::none_of(otherFactors, isNonzero))
      return factor == factors.end()
                 ? gap == 0
                 : gap % *factor == 0 &&
                       mayReach(indices[factor - factors.begin()], -gap / *factor);
    if (factors != otherFactors)
      return true;
    std::optional<int64_t> &known = distance[factor - factors.begin()];
    if (gap % *factor != 0 || (known && *known != gap / *factor))
      return false;
    known = gap / *factor;
    return true;
  }

  static bool mayReach(Value index, int64_t value) {
    auto loop = cast<fir::DoLoopOp>(index.getParentBlock()->getParentOp());
    return constantOf(loop.getStep()) != 1 ||
           value >= constantOf(loop.getLowerBound()).value_or(value);
  }

  static bool isNonzero(int64_t factor) { return factor != 0; }

  /// Parts a sum into its indices' factors and invariant terms, which are added to `rest`.
  bool split(const Sum &sum, int64_t sign, MutableArrayRef<int64_t> factors, Sum &rest) const {
    for (auto [value, factor] : sum.terms) {
      if (const Value *index = llvm::find(indices, value); index != indices.end()) {
        factors[index - indices.begin()] += factor;
        continue;
      }
      if (!values.isInvariant(value))
        return false;
      auto *term = llvm::find_if(
          rest.terms, [&](const auto &other) { return values.areEqual(other.first, value); });
      (term == rest.terms.end() ? rest.terms.emplace_back(value, 0) : *term).second +=
          sign * factor;
    }
    return true;
  }

  ArrayRef<Value> indices;
  const LoopValues &values;
};

bool haveSameRoot(const Place &a, const Place &b, const LoopValues &values) {
  if (a.kind != b.kind || a.kind == Kind::Unknown)
    return false;
  if (a.kind == Kind::Pointer)
    return values.isInvariant(a.root) && values.areEqual(a.root, b.root);
  return a.global ? a.global == b.global : a.root == b.root;
}

} // namespace

void markHostEquivalences(ModuleOp module) {
  DenseSet<StringAttr> names;
  SmallVector<fir::FortranVariableOpInterface> uses;
  module.walk([&](hlfir::DeclareOp declare) {
    auto variable = cast<fir::FortranVariableOpInterface>(*declare);
    if (variable.isHostAssoc())
      uses.push_back(variable);
    else if (declare.getStorage())
      names.insert(declare.getUniqName());
  });
  for (fir::FortranVariableOpInterface use : uses)
    if (names.contains(cast<hlfir::DeclareOp>(*use).getUniqName()))
      use.setFortranAttrs(use.getFortranAttrs().value_or(fir::FortranVariableFlagsEnum::None) |
                          fir::FortranVariableFlagsEnum::target);
}

Place::Place(Value address) : elementType(hlfir::getFortranElementType(address.getType())) {
  trace(*this, address);
  isExposed |= isTarget || kind == Kind::Pointer || kind == Kind::Unknown;
}

std::optional<Distance> overlapOf(const Place &first, const Place &second, ArrayRef<Value> indices,
                                  const LoopValues &values) {
  PathComparison comparison(indices, values);
  if (haveSameRoot(first, second, values) ? comparison.canMeet(first.path, second.path)
                                          : mayShareMemory(first, second))
    return comparison.distance;
  return std::nullopt;
}

} // namespace ompjit::lowering::arrays
