#include "engine/offload/AllocationCheck.h"

#include "devices/mapping/Rules.h"

namespace ompjit::engine {

AllocationCheck::AllocationCheck(devices::Device &device,
                                 std::span<const devices::MapEntry> entries)
    : device(device) {
  for (const devices::MapEntry &entry : entries) {
    if (!(entry.flags & mapping::Allocatable) || !entry.device)
      continue;
    std::vector<uint64_t> words(entry.size / sizeof(uint64_t));
    if (device.copyOut(words.data(), entry.device, entry.size))
      descriptors.push_back({entry.name, entry.device, std::move(words)});
  }
}

Status AllocationCheck::verify() {
  Status status;
  for (const auto &[name, address, before] : descriptors) {
    std::vector<uint64_t> after(before.size());
    size_t bytes = before.size() * sizeof(uint64_t);
    OMPJIT_TRY(device.copyOut(after.data(), address, bytes));
    // The first word is the address of the data, which a new shape changes too.
    if (after.front() == before.front())
      continue;
    OMPJIT_TRY(device.copyIn(address, before.data(), bytes));
    Error error = makeError(ErrorKind::Mapping, "the kernel has changed the allocation of ",
                            devices::inQuotes(name), ", which is mapped");
    error.notes.emplace_back(
        "allocate it on the host with the shape that it needs, or make it private");
    if (status)
      status = std::move(error);
  }
  return status;
}

} // namespace ompjit::engine
