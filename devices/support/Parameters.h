// The parameters of a GPU's kernel entry.
#pragma once

#include "abi/KernelAbi.h"
#include "devices/Device.h"
#include "support/Try.h"

namespace ompjit::devices {

/// Calls `start` with the slots that follow the entry's unused pointer. Slots that are too many to
/// pass directly lie in device memory for the length of the kernel.
template <typename Start>
Status withDirectSlots(Device &device, std::span<uint64_t> slots, const Start &start) {
  if (slots.size() <= abi::maxDirectSlots)
    return start(slots);

  std::span<uint64_t> own = slots.subspan(abi::headerSlots);
  OMPJIT_ASSIGN(buffer, device.allocate({own.size_bytes(), "the kernel's parameters"}));
  uint64_t direct[abi::headerSlots + 1];
  std::copy_n(slots.begin(), abi::headerSlots, direct);
  direct[abi::headerSlots] = uint64_t(buffer);
  Status status = device.copyIn(buffer, own.data(), own.size_bytes());
  if (status)
    status = start(std::span(direct));
  device.release(buffer);
  return status;
}

} // namespace ompjit::devices
