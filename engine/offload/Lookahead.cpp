#include "engine/offload/Lookahead.h"

#include "engine/offload/Estimates.h"
#include "engine/offload/Variants.h"

#include "llvm/ADT/STLExtras.h"

namespace ompjit::engine {
namespace {

constexpr size_t guessesPerThread = 4;

bool isConstant(const LoopBounds &loop) {
  return std::ranges::all_of(std::array{loop.lower, loop.upper, loop.step},
                             [](Operand bound) { return bound.kind == Operand::Constant; });
}

/// The variant for unit strides, arrays that do not overlap and a loop that fills all threads.
Variant guessVariant(DeviceTable &devices, const Kernel &kernel, const Site &site,
                     bool afterLittle) {
  const devices::DeviceInfo &host = *devices.initial().info;
  GridClauses clauses = site.grid;
  bool knowsWork = kernel.work.loopDepth == 0 && std::ranges::all_of(clauses.loop, isConstant);
  if (!std::ranges::all_of(clauses.loop, isConstant))
    clauses.loop = {{{}, {Operand::Constant, int64_t(host.grid.longLoop)}, {Operand::Constant, 1}}};
  std::vector<uint64_t> values(site.valueCount, host.computeUnits), slots(kernel.slots.size());
  Grid grid({kernel.mode, clauses, values.data(), devices.grid, false, guessHostThreads}, host);

  Variant variant = variantFor(grid, site.flat);
  variant.slots = usualSlots(kernel);
  for (auto [index, slot] : llvm::enumerate(kernel.slots))
    if (slot.role == SlotRole::Type)
      variant.slots[index] = slot.usual;
  variant.tuning = devices.options.tuning.forced;
  bool isLittle = knowsWork ? hasLittleWork(kernel, grid.iterations, slots.data())
                            : afterLittle && hasLittleWork(kernel, 1, slots.data());
  if (isLittle && devices.options.tuning.measures && devices.options.compiler->optimises())
    variant.tuning.quick = 1;
  return variant;
}

} // namespace

void compileAhead(DeviceTable &devices, const Program &program, const Outlook &outlook) {
  KernelCompiler &compiler = *devices.options.compiler;
  if (!compiler.hasBackground() || Background::processors() == 1 || devices.staleCopies)
    return;
  std::vector<KernelCompiler::Request> guesses;
  for (const Site &site : std::span(program.sites).subspan(outlook.first)) {
    if (site.kind != Site::Target || (devices.count() > 0 && !site.grid.onlyOnHost) ||
        (outlook.hasRun && outlook.hasRun(site)))
      continue;
    const Kernel &kernel = program.kernels[site.kernel];
    guesses.push_back({kernel, devices.initial().info->target,
                       guessVariant(devices, kernel, site, outlook.afterLittle)});
    if (guesses.size() == guessesPerThread * Background::width())
      break;
  }
  compiler.prepare(guesses);
}

} // namespace ompjit::engine
