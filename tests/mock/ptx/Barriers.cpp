// A block's barriers.
#include "tests/mock/ptx/Block.h"
#include "tests/mock/ptx/Statement.h"

#include <utility>

namespace ompjit::mock::ptx {
namespace {

enum Kind : uint8_t { Sync, Arrive, CountVotes, AllVotes, AnyVotes };
enum BarrierOperand { nameOperand = 1, threadsOperand, voteOperand };

void releaseWarp(Warp &warp, const Block::Barrier &barrier) {
  for (Path &path : std::exchange(warp.parked, {})) {
    const Instruction &in = path.next[-1];
    Word result = in.mode == CountVotes ? barrier.votes
                  : in.mode == AllVotes ? barrier.votes == barrier.voters
                                        : barrier.votes != 0;
    if (in.mode >= CountVotes)
      forLanes(path.mask, [&](unsigned lane) { path.frame->row(in.operands[0])[lane] = result; });
    warp.park({path.mask, path.next, path.frame});
  }
}

/// Lanes that a spin has held back may come to an aligned barrier late.
void runBarrier(Warp &warp, const Instruction &in, Mask mask) {
  for (const Path &other : warp.parked)
    if (const Instruction &earlier = other.next[-(other.state == Path::AtBarrier)];
        other.state == Path::AtBarrier && (in.aligned || earlier.aligned) &&
        (&earlier != &in || !warp.gaveWay))
      fail(illegalInstruction, "a divergent warp is at an aligned barrier: lanes ", hex(other.mask),
           " came to line ", earlier.line, " before lanes ", hex(mask));
  warp.wait(mask, Path::AtBarrier);
}

} // namespace

/// A warp arrives at a barrier once all its lanes that have not exited wait there.
void Warp::settleBarrier() {
  Mask waiting = 0;
  for (const Path &other : parked)
    waiting |= other.state == Path::AtBarrier ? other.mask : 0;
  if (waiting != live)
    return;
  auto operand = [](const Path &other, int index, unsigned lane) {
    return uint32_t(other.frame->row(other.next[-1].operands[index])[lane]);
  };
  const Path &first = parked[0];
  const Instruction &in = first.next[-1];
  unsigned name = operand(first, nameOperand, std::countr_zero(first.mask));
  unsigned threads = operand(first, threadsOperand, std::countr_zero(first.mask));
  if (name >= block.barriers.size() || threads % warpLanes)
    fail(illegalInstruction, "there is no barrier ", name, " of ", threads, " threads");
  Block::Barrier &barrier = block.barriers[name];
  for (const Path &other : parked)
    forLanes(other.mask, [&](unsigned lane) {
      if (operand(other, nameOperand, lane) != name)
        fail(illegalInstruction, "the lanes of a warp wait at different barriers");
      ++barrier.voters;
      barrier.votes +=
          (operand(other, voteOperand, lane) & 1) ^ other.next[-1].operands[voteOperand].negated;
    });
  if (!barrier.warps++) {
    barrier.first = &in;
    barrier.expected = threads / warpLanes;
  } else if (barrier.expected != threads / warpLanes) {
    fail(illegalInstruction, "line ", barrier.first->line, " gives the barrier another count");
  } else if (!threads && barrier.first != &in && (in.aligned || barrier.first->aligned)) {
    fail(illegalInstruction, "warps meet at different instructions of an aligned barrier: lines ",
         barrier.first->line, " and ", in.line);
  }
  ++launch.counts.barriers;
  if (in.mode == Arrive)
    releaseWarp(*this, barrier);
  else
    barrier.waiting.push_back(this);
  block.releaseBarriers();
}

void Block::releaseBarriers() {
  for (Barrier &barrier : barriers)
    if (barrier.warps && barrier.warps >= (barrier.expected ? barrier.expected : liveWarps)) {
      if (launch.races)
        launch.races->teamBarrier(number);
      for (Warp *warp : barrier.waiting)
        releaseWarp(*warp, barrier);
      barrier = {};
    }
}

Handler decodeBarrier(Statement &s) {
  if ((s.opcode != "bar" && s.opcode != "barrier") || s.mnemonic.starts_with("bar.warp"))
    return nullptr;
  Instruction &out = s.out;
  s.take("cta");
  out.aligned = s.take("aligned") || s.opcode == "bar";
  out.mode = s.require({"sync", "arrive", "red"});
  out.operands.fill(s.constant(0));
  std::vector<Argument> &arguments = s.arguments;
  if (out.mode == CountVotes) {
    out.mode += s.require({"popc", "and", "or"});
    out.type = s.takeType();
    s.argument(2);
    out.operands[0] = s.operand(arguments.front(), out.type);
    out.operands[voteOperand] = s.operand(arguments.back(), predicateType);
    arguments = {arguments.begin() + 1, arguments.end() - 1};
  }
  out.operands[nameOperand] = s.operand(s.argument(0), {});
  if (arguments.size() > 1)
    out.operands[threadsOperand] = s.operand(arguments[1], {});
  return runBarrier;
}

} // namespace ompjit::mock::ptx
