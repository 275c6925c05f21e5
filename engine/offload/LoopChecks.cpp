#include "engine/offload/LoopChecks.h"

#include "abi/Descriptor.h"
#include "abi/LoopChecks.h"
#include "engine/Boundary.h"
#include "engine/support/FloatingPoint.h"
#include "support/Try.h"

namespace ompjit::engine {
namespace {

/// Looks at the first, the middle and the last element, since a map may leave out a halo.
bool isPresent(const abi::DescriptorHeader &variable, devices::Device &device) {
  char *middle = variable.base, *last = variable.base;
  for (const abi::DescriptorDimension &dimension :
       std::span(variable.dimensions(), variable.rank)) {
    if (dimension.extent == 0)
      return false;
    int64_t steps = std::max<int64_t>(dimension.extent - 1, 0); // An assumed size is -1.
    middle += dimension.stride * (steps / 2);
    last += dimension.stride * steps;
  }
  return variable.elementBytes &&
         std::ranges::any_of(std::array{variable.base, middle, last},
                             [&](char *element) { return device.data().find(element); });
}

Status checkAbsence(DeviceTable &devices, const abi::DescriptorHeader &variable,
                    std::string_view name, bool offloads) {
  HiddenExceptions hidden;
  // A declare-target variable counts as present from the start.
  if (devices.find(devices.defaultNumber()))
    OMPJIT_TRY(devices.use(devices.defaultNumber()));
  for (int number = 0; number < devices.count(); ++number) {
    DeviceSlot &slot = *devices.find(number);
    if (!slot.info->ownsMemory || !isPresent(variable, *slot.device))
      continue;
    Error error = makeError(ErrorKind::Mapping, "this 'do concurrent' runs on the host, but '",
                            name, "' is present on ", slot.info->name);
    error.notes.emplace_back(
        offloads ? "--parallel-loops=device cannot offload this loop; write it as a plain DO loop "
                   "to use the host's copy, or put it in a 'target' region"
                 : "give --parallel-loops=device to run such loops on the device, or "
                   "--parallel-loops=host to use the host's copy");
    return error;
  }
  return {};
}

void checkLoop(ProgramState *program, const abi::DescriptorHeader *variable, int64_t offloads,
               int64_t line, int64_t column, const char *name, const char *file, size_t nameLength,
               size_t fileLength) {
  Status status = checkAbsence(program->devices, *variable, {name, nameLength}, offloads);
  if (status)
    return;
  status.error().location = {std::string(file, fileLength), unsigned(line), unsigned(column)};
  raise(std::move(status.error()));
}

} // namespace

std::vector<devices::Symbol> loopCheckSymbols(ProgramState &program) {
  for (int number = 0; number < program.devices.count(); ++number)
    if (program.devices.find(number)->info->ownsMemory)
      program.toCheck = &program;
  return {{abi::checkedProgramSymbol, static_cast<void *>(&program.toCheck)},
          {abi::checkLoopSymbol, reinterpret_cast<void *>(checkLoop)}};
}

} // namespace ompjit::engine
