#include "tests/mock/core/Support.h"

#include <cinttypes>
#include <cstdio>

namespace ompjit::mock {

const char *nameOf(int code) {
  static constexpr std::pair<Code, const char *> names[] = {
      {invalidValue, "invalid argument"},
      {outOfMemory, "out of memory"},
      {invalidImage, "invalid image"},
      {noBinaryForGpu, "no code for this GPU"},
      {invalidPtx, "invalid PTX"},
      {unsupportedPtxVersion, "unsupported PTX version"},
      {illegalAddress, "illegal address"},
      {launchOutOfResources, "too many resources requested for launch"},
      {launchTimeout, "the launch timed out"},
      {hardwareStackError, "hardware stack error"},
      {illegalInstruction, "illegal instruction"},
      {misalignedAddress, "misaligned address"},
      {invalidAddressSpace, "operation not supported on this address space"},
      {invalidPc, "invalid program counter"},
      {launchFailed, "unspecified launch failure"},
      {driverMismatch, "driver mismatch"}};
  for (auto [known, name] : names)
    if (known == code)
      return name;
  return "mock error";
}

std::string hex(uint64_t value) {
  char text[24];
  std::snprintf(text, sizeof text, "0x%" PRIx64, value);
  return text;
}

void report(std::string_view text) {
  std::fprintf(stderr, "mock driver: %.*s\n", int(text.size()), text.data());
}

} // namespace ompjit::mock
