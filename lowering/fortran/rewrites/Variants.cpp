// `declare variant`, in two steps. The directive first becomes a named constant, so that a module's
// file carries it to the callers in other files:
//
//   character(*), parameter :: ompjit_variant_1 = 'base variant construct={target}'
//
// In the MLIR, each call of the base then goes to the best variant for the constructs around it.
// Outside `target`, a call tests where it runs if the host and a device differ in that.

#include "lowering/fortran/rewrites/Variants.h"

#include "lowering/fortran/rewrites/Directives.h"
#include "lowering/fortran/rewrites/Selectors.h"

#include "flang/Lower/Mangler.h"
#include "flang/Optimizer/Dialect/FIROps.h"
#include "flang/Semantics/tools.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;
using Fortran::semantics::Scope;
using Fortran::semantics::Symbol;
using llvm::omp::TraitProperty;

namespace ompjit::fortran {
namespace {

constexpr char recordName[] = "ompjit_variant";

const Symbol *findProcedure(const Scope &scope, StringRef name) {
  for (const Scope *at = &scope;; at = &at->parent()) {
    if (auto found = at->find(rangeOf(name));
        found != at->end() && found->second->GetUltimate().has<semantics::SubprogramDetails>())
      return &found->second->GetUltimate();
    if (at->IsTopLevel())
      return nullptr;
  }
}

/// The CONTAINS or END statement of the program unit that holds `place`.
const char *endOfOwnPart(const parser::Program &program, const char *place) {
  const char *found = nullptr;
  auto look = [&](const auto &held) {
    using Node = std::decay_t<decltype(held.value())>;
    if constexpr (llvm::is_one_of<Node, parser::MainProgram, parser::FunctionSubprogram,
                                  parser::SubroutineSubprogram, parser::Module,
                                  parser::Submodule>::value) {
      constexpr size_t parts = std::tuple_size_v<decltype(Node::t)>;
      const auto &procedures = std::get<parts - 2>(held.value().t);
      const char *end = std::get<parts - 1>(held.value().t).source.begin();
      if (!found && end > place)
        found = procedures ? std::get<0>(procedures->t).source.begin() : end;
    }
  };
  for (const parser::ProgramUnit &unit : program.v)
    std::visit(look, unit.u);
  return found;
}

struct Variants {
  std::vector<Selector> selectors;
  std::vector<std::string> names;
};

void readRecords(const Scope &scope, llvm::StringMap<Variants> &byBase) {
  for (const auto &[name, symbol] : scope) {
    const auto *object = symbol->detailsIf<semantics::ObjectEntityDetails>();
    if (!textOf(name).starts_with(recordName) || !object || !object->init())
      continue;
    std::string record = object->init()->AsFortran();
    auto [base, rest] = StringRef(record).split('"').second.rtrim('"').split(' ');
    if (std::optional<Selector> selector = Selector::read(rest.split(' ').second)) {
      byBase[base].selectors.push_back(*selector);
      byBase[base].names.emplace_back(rest.split(' ').first);
    }
  }
  for (const Scope &child : scope.children())
    readRecords(child, byBase);
}

/// The callee on the host, and on a device.
std::pair<StringRef, StringRef> chooseCallees(fir::CallOp call, StringRef base,
                                              const Variants &variants) {
  SmallVector<TraitProperty> traits;
  Operation *around = call->getParentOp();
  for (; around && !isa<omp::TargetOp>(around); around = around->getParentOp()) {
    auto loop = dyn_cast<omp::WsloopOp>(around);
    if (isa<omp::TeamsOp>(around))
      traits.push_back(TraitProperty::construct_teams_teams);
    else if (isa<omp::ParallelOp>(around))
      traits.push_back(TraitProperty::construct_parallel_parallel);
    else if (loop)
      traits.push_back(TraitProperty::construct_for_for);
    else if (isa<omp::SimdOp>(around))
      traits.push_back(TraitProperty::construct_simd_simd);
  }
  std::reverse(traits.begin(), traits.end());
  auto best = [&](bool isOnDevice) -> StringRef {
    SmallVector<size_t> ranking = rankSelectors(variants.selectors, isOnDevice, traits);
    return ranking.empty() ? base : StringRef(variants.names[ranking.front()]);
  };
  return {best(around != nullptr), best(true)};
}

func::FuncOp declare(ModuleOp module, StringRef name, FunctionType type) {
  if (auto known = module.lookupSymbol<func::FuncOp>(name))
    return known;
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto function = func::FuncOp::create(builder, module.getLoc(), name, type);
  function.setPrivate();
  return function;
}

void branchOnDevice(fir::CallOp call, StringRef onHost, StringRef onDevice) {
  OpBuilder builder(call);
  Location place = call.getLoc();
  func::FuncOp query =
      declare(call->getParentOfType<ModuleOp>(), "omp_is_initial_device",
              builder.getFunctionType({}, fir::LogicalType::get(builder.getContext(), 4)));
  Value isHost = fir::ConvertOp::create(builder, place, builder.getI1Type(),
                                        fir::CallOp::create(builder, place, query).getResult(0));
  auto branch = fir::IfOp::create(builder, place, call.getResultTypes(), isHost, true);
  for (auto [region, callee] : llvm::zip(branch->getRegions(), std::array{onHost, onDevice})) {
    builder.setInsertionPointToStart(&region.front());
    auto copy = cast<fir::CallOp>(builder.clone(*call));
    copy.setCalleeAttr(SymbolRefAttr::get(builder.getContext(), callee));
    if (call.getNumResults())
      fir::ResultOp::create(builder, place, copy.getResults());
  }
  call->replaceAllUsesWith(branch);
  call.erase();
}

LogicalResult redirect(fir::CallOp call, const Variants &variants, ModuleOp module) {
  StringRef base = call.getCallee()->getRootReference();
  auto [onHost, onDevice] = chooseCallees(call, base, variants);
  FunctionType type = module.lookupSymbol<func::FuncOp>(base).getFunctionType();
  for (StringRef callee : {onHost, onDevice})
    if (declare(module, callee, type).getFunctionType() != type)
      return call.emitError("the variant for this call differs from its base in its interface");
  if (onHost == onDevice)
    call.setCalleeAttr(SymbolRefAttr::get(module.getContext(), onHost));
  else if (llvm::any_of(call->getUsers(), llvm::IsaPred<fir::SaveResultOp>))
    return call.emitError("a device's variant of a function whose result is an array or a record "
                          "is supported only directly in a target region");
  else
    branchOnDevice(call, onHost, onDevice);
  return success();
}

} // namespace

void recordVariants(const Outline &outline, semantics::SemanticsContext &context, Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    const parser::OmpClause *match = findClause(construct, llvm::omp::OMPC_match);
    if (construct.id() != llvm::omp::OMPD_declare_variant || !match)
      continue;
    CharBlock line = lineOf(*construct.begin, edits);
    const Scope &scope = context.FindScope(construct.begin->source);
    auto names = splitOutsideBrackets(textOf(line).split('(').second.split(')').first, ":");
    const Symbol *base = names.size() == 2 ? findProcedure(scope, names.front()) : scope.symbol();
    const Symbol *variant = findProcedure(scope, names.back());
    std::string traits = argumentsOf(textOf(match->source)).str();
    std::optional<Selector> selector = Selector::read(traits);
    if (!base || !base->has<semantics::SubprogramDetails>() || !variant) {
      edits.refuse(line, "the base and the variant must be procedures with explicit interfaces");
      continue;
    }
    if (!selector || !selector->condition.empty()) {
      edits.refuse(match->source, "this context selector is not supported");
      continue;
    }
    llvm::erase_if(traits, [](char letter) { return letter == '"' || letter == '\''; });
    std::string record = "::" + edits.freshName(recordName) + "='" +
                         Fortran::lower::mangle::mangleName(*base) + " " +
                         Fortran::lower::mangle::mangleName(*variant) + " " + traits + "'\n";
    const Scope *module = semantics::FindModuleOrSubmoduleContaining(scope);
    edits.erase(line);
    edits.insert(endOfOwnPart(*outline.program, line.begin()),
                 !module              ? "block\ncharacter(*),parameter" + record + "end block\n"
                 : module->IsModule() ? "character(*),parameter,private" + record
                                      : "character(*),parameter" + record);
  }
}

LogicalResult callVariants(ModuleOp module, const Scope &global) {
  llvm::StringMap<Variants> byBase;
  readRecords(global, byBase);
  if (byBase.empty())
    return success();
  SmallVector<std::pair<fir::CallOp, const Variants *>> calls;
  module.walk([&](fir::CallOp call) {
    auto found = byBase.find(call.getCallee() ? call.getCallee()->getRootReference().strref() : "");
    auto caller = call->getParentOfType<func::FuncOp>();
    // A variant that calls its base means the base.
    if (found != byBase.end() &&
        !(caller && llvm::is_contained(found->second.names, caller.getName())))
      calls.emplace_back(call, &found->second);
  });
  for (auto [call, variants] : calls)
    if (failed(redirect(call, *variants, module)))
      return failure();
  return success();
}

} // namespace ompjit::fortran
