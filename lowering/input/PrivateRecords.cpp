#include "lowering/input/PrivateRecords.h"

#include "flang/Optimizer/Builder/FIRBuilder.h"
#include "flang/Optimizer/Builder/Runtime/Derived.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

bool leaksComponents(omp::PrivateClauseOp privatiser) {
  Type type = privatiser.getType();
  if (privatiser.getInitRegion().empty() || fir::isPointerType(type) ||
      !fir::isRecordWithAllocatableMember(fir::getFortranElementType(type)))
    return false;
  auto callsRuntime = [](fir::CallOp) { return WalkResult::interrupt(); };
  return !privatiser.getDeallocRegion().walk(callsRuntime).wasInterrupted();
}

} // namespace

void releasePrivateComponents(ModuleOp module) {
  for (auto privatiser : llvm::to_vector(module.getOps<omp::PrivateClauseOp>())) {
    if (!leaksComponents(privatiser))
      continue;
    fir::FirOpBuilder builder(privatiser, fir::getKindMapping(module));
    Location location = privatiser.getLoc();
    Region &dealloc = privatiser.getDeallocRegion();
    if (isa<fir::RecordType>(privatiser.getType()) && dealloc.empty()) {
      builder.createBlock(&dealloc, {}, privatiser.getInitPrivateArg().getType(), location);
      Value box = fir::EmboxOp::create(builder, location, fir::BoxType::get(privatiser.getType()),
                                       dealloc.getArgument(0));
      fir::runtime::genDerivedTypeDestroyWithoutFinalization(builder, location, box);
      omp::YieldOp::create(builder, location, ValueRange());
    } else if (isa<fir::BaseBoxType>(privatiser.getType())) {
      dealloc.walk([&](fir::FreeMemOp free) {
        builder.setInsertionPoint(free);
        Value box = fir::LoadOp::create(builder, location, dealloc.getArgument(0));
        fir::runtime::genDerivedTypeDestroyWithoutFinalization(builder, location, box);
      });
    }
  }
}

} // namespace ompjit::lowering
