// Data that stays on an engine's device between calls.
#pragma once

#include "ompjit/Array.h"

namespace ompjit {

/// What is copied: to the device at the start, and from it at the end.
enum class Transfer { None, To, From, ToFrom };

/// Keeps a range of memory present on the device, as `target data` does. Constructs that map it
/// then copy nothing.
class Residency {
public:
  Residency(Residency &&) = default;
  Residency &operator=(Residency other) noexcept {
    std::swap(state, other.state);
    return *this;
  }
  /// Ends the residency. Call `end` first to learn of an error.
  ~Residency() { (void)end(); }

  OMPJIT_API Status updateDevice() const;
  OMPJIT_API Status updateHost() const;
  /// Where the range starts on the device.
  OMPJIT_API void *deviceAddress() const;
  OMPJIT_API Status end();

private:
  friend class Engine;
  struct State;
  explicit Residency(std::shared_ptr<State> state) : state(std::move(state)) {}

  std::shared_ptr<State> state;
};

/// Device memory with no copy on the host. Copies of this handle share it.
class DeviceBuffer {
public:
  /// To pass to a function whose kernels map it, or take it as a device pointer. The host must not
  /// read or write through it.
  template <typename T>
  std::span<T> as() const {
    return {reinterpret_cast<T *>(memory.data()), memory.size() / sizeof(T)};
  }

  /// `offset` counts bytes.
  OMPJIT_API Status write(std::span<const std::byte> from, size_t offset = 0) const;
  OMPJIT_API Status read(std::span<std::byte> to, size_t offset = 0) const;

private:
  friend class Engine;
  struct State;
  DeviceBuffer(std::shared_ptr<State> state, std::span<std::byte> memory)
      : state(std::move(state)), memory(memory) {}

  std::shared_ptr<State> state;
  std::span<std::byte> memory;
};

} // namespace ompjit
