// `single` and `sections`.
#include "lowering/kernel/constructs/Reductions.h"
#include "lowering/kernel/constructs/State.h"
#include "lowering/support/Privatise.h"

using namespace mlir;

namespace ompjit::lowering::constructs {

void lowerSingle(omp::SingleOp single) {
  Builder builder(single);
  ifThreadIs(builder, builder.i32(0), [&] {
    PrivateCopies copies(builder, single);
    builder.move(single.getRegion());
    copies.release(builder);
  });

  for (auto [index, variable] : llvm::enumerate(single.getCopyprivateVars())) {
    Value source = builder.call("ompjit_share_private", variable, builder.pointerType());
    auto assign = cast<SymbolRefAttr>((*single.getCopyprivateSyms())[index]).getLeafReference();
    builder.ifThen(builder.compare(LLVM::ICmpPredicate::ne, source, variable),
                   [&] { builder.call(assign, {variable, source}); });
    barrier(builder);
  }
  if (!single.getNowait() && single.getCopyprivateVars().empty())
    closingBarrier(builder, single);
}

void lowerSections(State &state, omp::SectionsOp sections) {
  Builder builder(sections);
  Block &body = sections.getRegion().front();
  auto parts = llvm::to_vector(body.getOps<omp::SectionOp>());
  for (omp::SectionOp part : parts)
    for (auto [own, whole] : llvm::zip(part.getRegion().getArguments(), body.getArguments()))
      own.replaceAllUsesWith(whole);
  // The lowering of a nested construct may have left its variables here.
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator()))
    if (!isa<omp::SectionOp>(op))
      op.moveBefore(sections);

  bool wait = copiesNeedBarrier(sections);
  PrivateCopies copies(builder, sections);
  if (wait)
    barrier(builder);
  Reductions reductions(state, builder, sections);
  for (auto [index, part] : llvm::enumerate(parts)) {
    Value owner = builder.make<LLVM::URemOp>(builder.i32(index), query(builder, "ompjit_threads"));
    ifThreadIs(builder, owner, [&] { builder.move(part.getRegion()); });
  }
  reductions.finishInTeam(builder, !sections.getNowait() && closesBeforeNextFold(sections));
  copies.release(builder);
  if (!sections.getNowait())
    closingBarrier(builder, sections);
}

} // namespace ompjit::lowering::constructs
