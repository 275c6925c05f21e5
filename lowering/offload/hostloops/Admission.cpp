#include "lowering/offload/hostloops/Admission.h"

#include "abi/LibraryFunctions.h"
#include "lowering/support/Compilation.h"
#include "lowering/support/Remarks.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Well within what a kernel has locks for.
constexpr unsigned mostCriticalNames = 32;

constexpr auto relaxed = omp::ClauseMemoryOrderKind::Relaxed;

class Inspector {
public:
  bool runsTheSameInKernel(Operation *op) {
    return llvm::TypeSwitch<Operation *, bool>(op)
        .Case([](omp::WsloopOp wsloop) {
          // A kernel does not read OMP_SCHEDULE.
          return !wsloop.getOrdered() && !wsloop.getReductionMod() &&
                 wsloop.getAllocateVars().empty() &&
                 wsloop.getScheduleKind() != omp::ClauseScheduleKind::Runtime;
        })
        .Case([](omp::SimdOp simd) { return !simd.getReductionMod(); })
        .Case([](omp::SectionsOp sections) {
          return !sections.getReductionMod() && sections.getAllocateVars().empty();
        })
        .Case([&](omp::AtomicUpdateOp update) {
          admission.synchronises |= update.getMemoryOrder().value_or(relaxed) != relaxed;
          return noteAtomic(update.getRegion().getArgument(0).getType());
        })
        .Case<omp::AtomicReadOp, omp::AtomicWriteOp, omp::CriticalOp, omp::FlushOp>(
            [&](Operation *) { return admission.synchronises = true; })
        .Case([&](omp::CriticalDeclareOp) { return ++criticalNames <= mostCriticalNames; })
        .Case(
            [&](LLVM::LLVMFuncOp function) { return !function.isExternal() || mayCall(function); })
        .Case([](LLVM::GlobalOp global) { return !global.getThreadLocal_(); })
        .Case([](omp::DeclareReductionOp reduction) {
          return !reduction.getAllocRegion().hasOneBlock() || reduction.getByrefElementType();
        })
        .Case<omp::LoopNestOp, omp::BarrierOp, omp::SingleOp, omp::SectionOp, omp::MasterOp,
              omp::MaskedOp, omp::AtomicCaptureOp, omp::YieldOp, omp::TerminatorOp,
              omp::PrivateClauseOp>([](Operation *) { return true; })
        .Default([](Operation *other) {
          return isa<LLVM::LLVMDialect>(other->getDialect()) &&
                 !isa<LLVM::InvokeOp, LLVM::InlineAsmOp>(other);
        });
  }

  Admission admission;

private:
  bool noteAtomic(Type type) {
    admission.synchronises |= !type.isIntOrFloat() || type.getIntOrFloatBitWidth() > 64;
    return admission.hasAtomics = true;
  }

  /// Of an external function. One that is not known might reach libomp.
  bool mayCall(LLVM::LLVMFuncOp function) {
    StringRef name = function.getName(), routine = name.rtrim('_');
    if (routine == "omp_get_num_threads" && function.getNumArguments() == 0)
      admission.countsThreads = function;
    if (name.starts_with("omp_"))
      return admission.countsThreads == function || routine == "omp_get_thread_num" ||
             routine == "omp_get_wtime";
    // Other state than that of files may be the thread's, as the floating-point flags are.
    const abi::LibraryFunction &library = abi::findLibraryFunction(name);
    return name.starts_with("llvm.") ||
           (library.isKnown() && (library.effect != abi::Effect::Stateful ||
                                  name.starts_with((abi::fortranPrefix + Twine("io")).str())));
  }

  unsigned criticalNames = 0;
};

} // namespace

std::optional<Admission> admit(omp::ParallelOp parallel, const Closure &closure) {
  auto refuse = [&](const Twine &reason, Operation *blame = nullptr) {
    for (auto wsloop : parallel.getRegion().getOps<omp::WsloopOp>())
      Remarks::missed(
          toSourceLocation(wsloop.getLoc()),
          "shared among libomp's threads as host code, where only LLVM's vectoriser gives lanes: " +
              reason,
          blame ? toSourceLocation(blame->getLoc()) : SourceLocation());
    return std::nullopt;
  };
  if (!parallel.getAllocateVars().empty() || parallel.getProcBindKind() ||
      parallel.getReductionMod())
    return refuse("its region has a clause such as 'proc_bind' or 'allocate'", parallel);
  if (closure.behaviour.callsIndirectly)
    return refuse("its region calls a procedure through a pointer");

  Inspector inspector;
  Operation *obstacle = nullptr;
  auto passes = [&](Operation *op) {
    obstacle = op;
    return inspector.runsTheSameInKernel(op) ? WalkResult::advance() : WalkResult::interrupt();
  };
  if (parallel.getRegion().walk(passes).wasInterrupted() ||
      llvm::any_of(closure.symbols,
                   [&](Operation *symbol) { return symbol->walk(passes).wasInterrupted(); })) {
    auto symbol = dyn_cast<SymbolOpInterface>(obstacle);
    return refuse(symbol ? "its region uses '" + symbol.getName() + "'"
                         : "its region has an '" + obstacle->getName().getStringRef() +
                               "' that needs libomp",
                  obstacle);
  }
  return inspector.admission;
}

} // namespace ompjit::lowering
