// Each copy has ended on return: the application may read the memory on a stream of its own.
#include "ompjit/Memory.h"

#include "devices/sim/Sim.h"
#include "devices/sim/StaleCopies.h"
#include "engine/EngineState.h"
#include "support/Try.h"

namespace ompjit {

using devices::MapEntry;

namespace {

using EnginePointer = std::shared_ptr<engine::EngineState>;

devices::Device &deviceOf(const EnginePointer &engine) { return engine->runtime().defaultDevice(); }

Status checkRange(std::span<std::byte> memory, size_t offset, size_t bytes) {
  if (offset <= memory.size() && bytes <= memory.size() - offset)
    return {};
  return makeError(ErrorKind::Input, bytes, " bytes at offset ", offset,
                   " do not fit a device buffer of ", memory.size());
}

} // namespace

struct Residency::State {
  MapEntry entry(uint32_t flags) const {
    MapEntry result{reinterpret_cast<char *>(range.data()), range.size(), flags, name.c_str()};
    result.strides = strides;
    result.run = run;
    return result;
  }

  /// Makes copies leave the gaps of a strided array alone.
  void skipGaps(const Array &array) {
    auto size = static_cast<int64_t>(sizeOf(array.element));
    for (size_t d = 0; d < array.sizes.size() && !range.empty(); ++d)
      if (array.sizes[d] > 1 && array.strides[d] != 0)
        strides.push_back({array.sizes[d], std::abs(array.strides[d]) * size});
    std::ranges::sort(strides, {}, &devices::Stride::bytes);
    for (run = size; !strides.empty() && std::cmp_equal(strides.front().bytes, run);
         strides.erase(strides.begin()))
      run *= strides.front().count;
  }

  Status update(uint32_t direction) const {
    MapEntry moved = entry(direction);
    if (adopted)
      return {};
    OMPJIT_TRY(deviceOf(engine).data().update({&moved, 1}));
    return deviceOf(engine).wait();
  }

  EnginePointer engine;
  std::span<std::byte> range;
  std::string name;
  bool copiesBack = false;
  bool adopted = false; ///< The range is device memory, present at its own address.
  std::shared_ptr<void> owner;
  std::vector<devices::Stride> strides;
  uint64_t run = 0;
};

Result<Residency> Engine::keep(const Array &array, Transfer transfer, std::string name) const {
  if (array.element == Element::Unknown)
    return makeError(ErrorKind::Input, "an array of other elements must be kept as bytes");
  auto kept = std::make_shared<Residency::State>(Residency::State{
      state, array.bytes(), std::move(name),
      transfer == Transfer::From || transfer == Transfer::ToFrom, false, array.owner});
  kept->skipGaps(array);
  bool copiesIn = transfer == Transfer::To || transfer == Transfer::ToFrom;
  MapEntry entry = kept->entry(copiesIn ? MapEntry::To : 0U);
  OMPJIT_TRY(deviceOf(state).data().enter({&entry, 1}));
  Residency residency(std::move(kept));
  OMPJIT_TRY(deviceOf(state).wait());
  return residency;
}

Result<Residency> Engine::adopt(std::span<std::byte> memory, std::string name) const {
  auto kept = std::make_shared<Residency::State>(
      Residency::State{.engine = state, .range = memory, .name = std::move(name), .adopted = true});
  devices::Device &device = deviceOf(state);
  if (device.info().ownsMemory && !memory.empty())
    OMPJIT_TRY(
        device.data().associate(memory.data(), memory.data(), memory.size(), kept->name.c_str()));
  return Residency(std::move(kept));
}

Status Engine::orderAfter(void *stream) const { return deviceOf(state).orderAfter(stream); }

Status Residency::updateDevice() const { return state ? state->update(MapEntry::To) : Status(); }

Status Residency::updateHost() const { return state ? state->update(MapEntry::From) : Status(); }

void *Residency::deviceAddress() const {
  return state ? deviceOf(state->engine).data().find(state->range.data()) : nullptr;
}

Status Residency::end() {
  std::shared_ptr<State> ending = std::move(state);
  if (!ending || ending->range.empty())
    return {};
  devices::Device &device = deviceOf(ending->engine);
  if (ending->adopted)
    return device.info().ownsMemory ? device.data().disassociate(ending->range.data()) : Status();
  MapEntry entry = ending->entry(ending->copiesBack ? MapEntry::From : 0U);
  Status status = device.data().exit({&entry, 1});
  if (devices::sim::StaleCopies *staleCopies = devices::sim::staleCopiesOf(device))
    staleCopies->forget(devices::Range::of(entry));
  return status;
}

struct DeviceBuffer::State {
  explicit State(EnginePointer engine) : engine(std::move(engine)) {}
  ~State() {
    presence.reset();
    if (address)
      deviceOf(engine).release(address);
  }

  EnginePointer engine;
  void *address = nullptr;
  std::optional<Residency> presence;
};

Result<DeviceBuffer> Engine::allocate(size_t bytes, std::string name) const {
  auto buffer = std::make_shared<DeviceBuffer::State>(state);
  devices::Device &device = deviceOf(state);
  OMPJIT_ASSIGN(address, device.allocate({std::max<size_t>(bytes, 1), name.c_str()}));
  device.activity.note({devices::Event::Allocate, name.c_str(), bytes, nullptr, address});
  buffer->address = address;
  std::span memory(static_cast<std::byte *>(address), bytes);
  OMPJIT_ASSIGN(presence, adopt(memory, std::move(name)));
  buffer->presence.emplace(std::move(presence));
  return DeviceBuffer(std::move(buffer), memory);
}

Status DeviceBuffer::write(std::span<const std::byte> from, size_t offset) const {
  OMPJIT_TRY(checkRange(memory, offset, from.size()));
  devices::Device &device = deviceOf(state->engine);
  devices::Activity::Scope scope(device.activity, {devices::Event::CopyIn, "", from.size()});
  OMPJIT_TRY(device.copyIn(memory.data() + offset, from.data(), from.size()));
  return device.wait();
}

Status DeviceBuffer::read(std::span<std::byte> to, size_t offset) const {
  OMPJIT_TRY(checkRange(memory, offset, to.size()));
  devices::Device &device = deviceOf(state->engine);
  devices::Activity::Scope scope(device.activity, {devices::Event::CopyOut, "", to.size()});
  return device.copyOut(to.data(), memory.data() + offset, to.size());
}

} // namespace ompjit
