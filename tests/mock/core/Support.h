// Errors and lane masks, which every part of the mock drivers uses.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace ompjit::mock {

/// CUDA's results. HIP has the same numbers for those that it has at all.
enum Code : int {
  ok = 0,
  invalidValue = 1,
  outOfMemory = 2,
  notInitialised = 3,
  noDevice = 100,
  invalidDevice = 101,
  invalidImage = 200,
  invalidContext = 201,
  noBinaryForGpu = 209,
  invalidPtx = 218,
  unsupportedPtxVersion = 222,
  invalidHandle = 400,
  notFound = 500,
  notReady = 600,
  illegalAddress = 700,
  launchOutOfResources = 701,
  launchTimeout = 702,
  hardwareStackError = 714,
  illegalInstruction = 715,
  misalignedAddress = 716,
  invalidAddressSpace = 717,
  invalidPc = 718,
  launchFailed = 719,
  notSupported = 801,
  driverMismatch = 803,
};
const char *nameOf(int code);

/// A refused image or launch, or a kernel's fault. It is thrown, and becomes the result of the
/// driver's function.
struct Error {
  Code code;
  std::string text;
};

/// Joins strings and integers.
template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  auto append = [&]<typename Part>(const Part &part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>)
      text += std::to_string(part);
    else
      text += part;
  };
  (append(parts), ...);
  return text;
}
std::string hex(uint64_t value);

template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Code code, const Parts &...parts) {
  throw Error{code, concat(parts...)};
}

/// Prints "mock driver: TEXT" on stderr.
void report(std::string_view text);

constexpr uint64_t alignUp(uint64_t value, uint64_t to) { return (value + to - 1) / to * to; }

/// Fills fresh memory and registers. It is a huge number in every type, so no sum hides it.
constexpr uint8_t garbageByte = 0x7b;
constexpr uint64_t garbageWord = garbageByte * 0x0101010101010101;

/// Calls `body` with the number of each bit that is set.
template <typename Mask, typename Body>
[[gnu::always_inline]] inline void forLanes(Mask mask, Body body) {
  for (; mask; mask &= mask - 1)
    body(unsigned(std::countr_zero(mask)));
}

} // namespace ompjit::mock
