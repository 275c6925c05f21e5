#include "engine/offload/Estimates.h"

#include "llvm/Support/MathExtras.h"

#include <ranges>

namespace ompjit::engine {
namespace {

/// The magnitudes of a launch's integers. The slot of a 32-bit one may have any high half.
auto integersOf(const Kernel &kernel, const uint64_t *slots) {
  auto isInteger = [&](size_t index) { return kernel.slots[index].role == SlotRole::Integer; };
  auto magnitude = [slots](size_t index) -> uint64_t {
    uint64_t word = slots[index];
    int64_t value = word >> 32 ? static_cast<int64_t>(word) : static_cast<int32_t>(word);
    return value < 0 ? -static_cast<uint64_t>(value) : value;
  };
  return std::views::iota(size_t{0}, kernel.slots.size()) | std::views::filter(isInteger) |
         std::views::transform(magnitude);
}

} // namespace

bool hasLittleWork(const Kernel &kernel, uint64_t iterations, const uint64_t *slots) {
  // About a millisecond of plain code.
  constexpr uint64_t fewOperations = 4'000'000;
  // Any integer in sight may bound an inner loop, and so may the data.
  constexpr uint64_t tripsByData = 100;
  uint64_t trips = std::max(kernel.work.largestConstant, tripsByData);
  if (kernel.work.loopDepth > 0)
    for (uint64_t integer : integersOf(kernel, slots))
      trips = std::max(trips, integer);
  uint64_t operations =
      llvm::SaturatingMultiply(std::max<uint64_t>(iterations, 1), kernel.work.operations);
  for (uint32_t depth = 0; depth < kernel.work.loopDepth; ++depth)
    operations = llvm::SaturatingMultiply(operations, trips);
  return operations <= fewOperations;
}

bool needsItsSizes(const Kernel &kernel, const devices::LoadedKernel &code, const uint64_t *slots) {
  constexpr uint64_t mostUnrolled = 16;
  auto isShort = [](uint64_t integer) { return integer > 1 && integer <= mostUnrolled; };
  return code.usesHeap ||
         (kernel.work.loopDepth > 0 && std::ranges::any_of(integersOf(kernel, slots), isShort));
}

double compileSecondsFor(const Image &image) {
  constexpr double least = 15e-3, perByte = 4e-6;
  return least + perByte * static_cast<double>(image.bytes.size());
}

} // namespace ompjit::engine
