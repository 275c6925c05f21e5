#include "devices/Device.h"

#include "support/Try.h"

#include <algorithm>

namespace ompjit::devices {

Status Launch::badGrid(unsigned maxThreads, uint64_t maxTeams) const {
  return makeError(ErrorKind::Device, "cannot launch ", teams, " teams of ", threads,
                   " threads: the limits here are ", maxTeams, " teams and ", maxThreads,
                   " threads");
}

Status Device::copyRows(Event::Kind direction, const Rows &rows) {
  for (size_t row = 0; row < rows.count; ++row) {
    char *host = rows.host + row * rows.pitch, *device = rows.device + row * rows.pitch;
    OMPJIT_TRY(direction == Event::CopyIn ? copyIn(device, host, rows.bytes)
                                          : copyOut(host, device, rows.bytes));
  }
  return {};
}

Status Device::copyFrom(void *to, Device &source, const void *from, size_t bytes) {
  if (&source == this)
    return copyWithin(to, from, bytes);
  if (!source.info().ownsMemory)
    return copyIn(to, from, bytes);
  if (!info().ownsMemory)
    return source.copyOut(to, from, bytes);

  std::vector<char> buffer(std::min<size_t>(bytes, 4 << 20));
  for (size_t done = 0; done < bytes; done += buffer.size()) {
    size_t part = std::min(buffer.size(), bytes - done);
    OMPJIT_TRY(source.copyOut(buffer.data(), static_cast<const char *>(from) + done, part));
    OMPJIT_TRY(copyIn(static_cast<char *>(to) + done, buffer.data(), part));
  }
  return {};
}

} // namespace ompjit::devices
