#include "devices/Device.h"

#include "support/Try.h"

#include <algorithm>

namespace ompjit::devices {

Status Launch::badGrid(unsigned maxThreads, uint64_t maxTeams) const {
  return makeError(ErrorKind::Device, "cannot launch ", teams, " teams of ", threads,
                   " threads: the limits here are ", maxTeams, " teams and ", maxThreads,
                   " threads");
}

/// The most host memory that a copy or a fill takes on its way.
constexpr size_t bufferSize = 4 << 20;

Status Device::copyRows(const Rows &rows) {
  for (size_t row = 0; row < rows.count; ++row) {
    char *to = rows.to + row * rows.toPitch;
    const char *from = rows.from + row * rows.fromPitch;
    OMPJIT_TRY(rows.direction == Rows::In    ? copyIn(to, from, rows.bytes)
               : rows.direction == Rows::Out ? copyOut(to, from, rows.bytes)
                                             : copyWithin(to, from, rows.bytes));
  }
  return {};
}

Status Device::fill(void *device, unsigned char value, size_t bytes) {
  std::vector<unsigned char> piece(std::min(bytes, bufferSize), value);
  for (size_t done = 0; done < bytes; done += piece.size())
    OMPJIT_TRY(copyIn(static_cast<char *>(device) + done, piece.data(),
                      std::min(piece.size(), bytes - done)));
  return {};
}

Status Device::copyFrom(void *to, Device &source, const void *from, size_t bytes) {
  if (&source == this)
    return copyWithin(to, from, bytes);
  if (source.info().isHost())
    return copyIn(to, from, bytes);
  if (info().isHost())
    return source.copyOut(to, from, bytes);

  std::vector<char> buffer(std::min(bytes, bufferSize));
  for (size_t done = 0; done < bytes; done += buffer.size()) {
    size_t part = std::min(buffer.size(), bytes - done);
    OMPJIT_TRY(source.copyOut(buffer.data(), static_cast<const char *>(from) + done, part));
    OMPJIT_TRY(copyIn(static_cast<char *>(to) + done, buffer.data(), part));
  }
  return {};
}

} // namespace ompjit::devices
