#include "devices/mapping/Rules.h"

namespace ompjit::devices {

std::string inQuotes(std::string_view name) {
  if (name.empty())
    return "an unnamed variable";
  // The device's own memory is described in words.
  return name.starts_with("the ") ? std::string(name) : concat("'", name, "'");
}

Error notPresent(const MapEntry &entry, const DeviceInfo &device) {
  Error error = makeError(ErrorKind::Mapping, inQuotes(entry.name),
                          " is mapped with 'present' but is not on ", device.name);
  error.notes.emplace_back("map it first, with 'target enter data' or an enclosing 'target data'");
  return error;
}

Error extendsMapping(const MapEntry &entry, const DeviceInfo &device) {
  Error error = makeError(ErrorKind::Mapping, "the map of ", inQuotes(entry.name), " (", entry.size,
                          " bytes) extends what is already on ", device.name);
  error.notes.emplace_back("a map must lie inside an earlier one, or apart from it");
  return error;
}

Error outOfMemory(const Allocation &request, const DeviceInfo &device) {
  return makeError(ErrorKind::OutOfMemory, device.name, " is out of memory: no room for ",
                   inQuotes(request.name), " (", request.bytes, " bytes)");
}

Error notAssociated(const DeviceInfo &device) {
  return makeError(ErrorKind::Mapping, "this address was not associated with memory of ",
                   device.name);
}

} // namespace ompjit::devices
