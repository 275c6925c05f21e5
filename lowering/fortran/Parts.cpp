#include "lowering/fortran/Parts.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace ompjit::fortran {
namespace {

// In ops, of which about 40,000 are converted in a second.
constexpr unsigned smallestSplit = 10000, partSize = 2500;
/// Each part declares all derived types.
constexpr unsigned maxParts = 32;

using Symbols = llvm::SetVector<Operation *>;

/// Later passes find these by a derived type, so every part has them, whatever it refers to.
bool describesType(Operation *op) {
  auto global = dyn_cast<fir::GlobalOp>(op);
  return isa<fir::TypeInfoOp, omp::DeclareMapperOp>(op) ||
         (global && global.getSymName().contains("E.dt."));
}

/// Whether each part that refers to it may have its own.
bool isRepeatable(Operation *op) {
  if (auto function = dyn_cast<func::FuncOp>(op))
    return function.isDeclaration();
  auto global = dyn_cast<fir::GlobalOp>(op);
  if (!global || !global.isInitialized() || global.getLinkName() == "common")
    return true;
  return global.getConstant() && global.getLinkName() && !describesType(op) &&
         !global->hasAttr("omp.declare_target");
}

bool isLocal(Operation *op) {
  if (auto global = dyn_cast<fir::GlobalOp>(op))
    return global.getLinkName() == "internal";
  return op->hasAttr("llvm.linkage") || cast<func::FuncOp>(op).isPrivate();
}

Operation *declare(Operation *definition) {
  Operation *declaration = definition->cloneWithoutRegions();
  if (auto global = dyn_cast<fir::GlobalOp>(declaration)) {
    global.removeInitValAttr();
    global.removeLinkNameAttr();
  } else {
    cast<func::FuncOp>(declaration).setPrivate();
  }
  return declaration;
}

class Splitter {
public:
  Splitter(ModuleOp module, unsigned count) : module(module), parts(count + 1) {
    DenseMap<Attribute, Operation *> byName;
    for (Operation &op : module.getOps()) {
      byName[op.getAttr(SymbolTable::getSymbolAttrName())] = &op;
      all.push_back(&op);
      if (isRepeatable(&op))
        repeatable.insert(&op);
    }
    for (Operation *op : all)
      findUses(op, byName);

    llvm::EquivalenceClasses<Operation *> together;
    for (Operation *op : all)
      if (!repeatable.contains(op))
        for (Operation *used : reach({op}))
          if (!repeatable.contains(used) && (used == op || isLocal(used)))
            together.unionSets(op, used);
    // The first procedure of a group chooses its part. Part 0 is for groups with none.
    DenseMap<Operation *, size_t> homes;
    for (auto function : module.getOps<func::FuncOp>())
      if (!function.isDeclaration())
        homes.try_emplace(together.getLeaderValue(function),
                          1 + llvm::xxh3_64bits(function.getName()) % count);
    for (Operation *op : all)
      if (!repeatable.contains(op))
        parts[homes.lookup(together.getLeaderValue(op))].insert(op);
      else if (op->hasAttr("omp.declare_target")) // It marks what another file defines.
        parts[0].insert(op);
  }

  std::vector<OwningOpRef<ModuleOp>> split() {
    for (Operation *op : all)
      if (describesType(op))
        everywhere.insert_range(repeatable.contains(op) ? reach({op}) : Symbols(&op, &op + 1));
    if (llvm::any_of(everywhere, [&](auto *op) { return !repeatable.contains(op) && isLocal(op); }))
      return {};
    std::vector<OwningOpRef<ModuleOp>> modules;
    for (const Symbols &own : parts)
      if (!own.empty())
        modules.push_back(extract(own));
    return modules;
  }

private:
  void findUses(Operation *user, const DenseMap<Attribute, Operation *> &byName) {
    AttrTypeWalker walker;
    walker.addWalk([](Type) { return WalkResult::skip(); });
    walker.addWalk([&](SymbolRefAttr name) {
      if (Operation *used = byName.lookup(name.getRootReference()))
        uses[user].insert(used);
    });
    user->walk([&](Operation *op) { walker.walk<WalkOrder::PreOrder>(op->getAttrDictionary()); });
  }

  /// The roots, and what they use themselves or through repeatable symbols.
  Symbols reach(ArrayRef<Operation *> roots) {
    Symbols found(roots.begin(), roots.end());
    for (size_t next = 0; next < found.size(); ++next)
      if (next < roots.size() || repeatable.contains(found[next]))
        found.insert_range(uses[found[next]]);
    return found;
  }

  OwningOpRef<ModuleOp> extract(const Symbols &own) {
    Symbols needed = reach(own.getArrayRef());
    needed.insert_range(everywhere);

    OwningOpRef<ModuleOp> part = ModuleOp::create(module.getLoc());
    (*part)->setAttrs(module->getAttrDictionary());
    for (Operation *op : all)
      if (needed.contains(op) && repeatable.contains(op))
        part->push_back(op->clone());
      else if (own.contains(op))
        op->moveBefore(part->getBody(), part->end());
      else if (needed.contains(op))
        part->push_back(declare(op));
    return part;
  }

  ModuleOp module;
  std::vector<Operation *> all;
  DenseSet<Operation *> repeatable;
  DenseMap<Operation *, Symbols> uses;
  std::vector<Symbols> parts;
  Symbols everywhere;
};

} // namespace

std::vector<OwningOpRef<ModuleOp>> splitIntoParts(ModuleOp module) {
  unsigned size = 0;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](Operation *) { ++size; });
  if (size < smallestSplit)
    return {};
  return Splitter(module, std::min(maxParts, llvm::bit_floor(size / partSize))).split();
}

} // namespace ompjit::fortran
