#include "engine/offload/Lookahead.h"

#include "engine/offload/Estimates.h"
#include "engine/offload/Variants.h"

#include "llvm/ADT/STLExtras.h"

namespace ompjit::engine {
namespace {

constexpr size_t kernelsPerThread = 4;

bool isConstant(const LoopBounds &loop) {
  return std::ranges::all_of(std::array{loop.lower, loop.upper, loop.step},
                             [](Operand bound) { return bound.kind == Operand::Constant; });
}

struct Guess {
  Variant variant;
  std::optional<bool> hasLittleWork; ///< Empty if that depends on the launch.
};

/// For unit strides, arrays that do not overlap and a loop that fills all threads.
Guess guessLaunch(DeviceTable &devices, const Kernel &kernel, const Site &site) {
  const devices::DeviceInfo &host = *devices.initial().info;
  GridClauses clauses = site.grid;
  bool isCounted = std::ranges::all_of(clauses.loop, isConstant);
  if (!isCounted)
    clauses.loop = {{{}, {Operand::Constant, int64_t(host.grid.longLoop)}, {Operand::Constant, 1}}};
  std::vector<uint64_t> values(site.valueCount, host.computeUnits), zeros(kernel.slots.size());
  Grid grid({kernel.mode, clauses, values.data(), devices.grid, false, guessHostThreads}, host);

  Guess guess{variantFor(grid, !site.rawPointers)};
  guess.variant.slots = usualSlots(kernel);
  for (auto [index, slot] : llvm::enumerate(kernel.slots))
    if (slot.role == SlotRole::Type)
      guess.variant.slots[index] = slot.usual;
  guess.variant.tuning = devices.options.tuning.forced;
  if (!devices.options.tuning.measures || !devices.options.compiler->optimises() ||
      !hasLittleWork(kernel, isCounted ? grid.iterations : 1, zeros.data()))
    guess.hasLittleWork = false;
  else if (isCounted && kernel.work.loopDepth == 0)
    guess.hasLittleWork = true;
  return guess;
}

} // namespace

void compileAhead(DeviceTable &devices, const Program &program, const Outlook &outlook) {
  KernelCompiler &compiler = *devices.options.compiler;
  if (!compiler.hasBackground() || Background::processors() == 1 || devices.staleCopies)
    return;
  // Where either form may be needed, the quick one is ready much sooner and so goes first.
  std::vector<KernelCompiler::Request> first, later;
  for (const Site &site : std::span(program.sites).subspan(outlook.first)) {
    if (site.kind != Site::Target || (devices.count() > 0 && !site.grid.onlyOnHost) ||
        (outlook.hasRun && outlook.hasRun(site)))
      continue;
    const Kernel &kernel = program.kernels[site.kernel];
    Guess guess = guessLaunch(devices, kernel, site);
    std::optional<bool> isLittle = guess.hasLittleWork ? guess.hasLittleWork : outlook.afterLittle;
    KernelCompiler::Request request{kernel, devices.initial().info->target, guess.variant};
    if (!isLittle.has_value())
      later.push_back(request);
    if (isLittle.value_or(true))
      request.variant.tuning.quick = 1;
    first.push_back(request);
    if (first.size() == kernelsPerThread * Background::width())
      break;
  }
  std::ranges::copy(later, std::back_inserter(first));
  compiler.prepare(first);
}

} // namespace ompjit::engine
