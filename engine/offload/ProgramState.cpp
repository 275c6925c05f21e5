#include "engine/offload/ProgramState.h"

#include "engine/offload/Lookahead.h"
#include "support/Try.h"

#include <algorithm>

namespace ompjit::engine {

using Specialisation = OffloadProgram::Specialisation;

ProgramState::ProgramState(DeviceTable &devices, const Program &program)
    : devices(devices), program(program), slotsPerKernel(devices.count() + 1),
      index(program.kernels.size() * slotsPerKernel) {}

ProgramState::~ProgramState() { devices.removeProgram(*this); }

void ProgramState::start(SiteFunction listVariables) {
  auto site = std::ranges::find(program.sites, Site::Globals, &Site::kind);
  if (listVariables && site != program.sites.end() && devices.count() > 0)
    globals.capture(*site, listVariables, devices.staleCopies);
  devices.addProgram(*this);
}

std::vector<Specialisation> ProgramState::choicesFor(const Site &site) const {
  std::vector<Specialisation> result;
  for (const Parameter &parameter : site.parameters) {
    auto choice = choices.find(parameter.variable);
    result.push_back(choice == choices.end() ? Specialisation::Automatic : choice->second);
  }
  return result;
}

Variants &ProgramState::addVariants(const Site &site, DeviceSlot &device) {
  std::lock_guard lock(mutex);
  std::atomic<Variants *> &entry = index[site.kernel * slotsPerKernel + device.number];
  if (!entry) {
    launched.emplace_back(&site,
                          std::make_unique<Variants>(
                              program.kernels[site.kernel], site, device, devices, choicesFor(site),
                              std::bind_front(&ProgramState::lookBeyond, this, std::cref(site))));
    entry = launched.back().second.get();
  }
  return *entry;
}

void ProgramState::lookBeyond(const Site &site, bool hasLittleWork) {
  auto hasRun = [&](const Site &other) {
    return index[other.kernel * slotsPerKernel + devices.initial().number] != nullptr;
  };
  compileAhead(devices, program, {size_t(&site - program.sites.data()) + 1, hasLittleWork, hasRun});
}

Status ProgramState::setSpecialisation(std::string_view name, Specialisation choice) {
  auto hasIt = [&](const Site &site) {
    return !name.empty() && std::ranges::count(site.parameters, name, &Parameter::variable) > 0;
  };
  if (std::ranges::none_of(program.sites, hasIt))
    return makeError(ErrorKind::Symbol, "no kernel of this module takes a variable '", name, "'");
  std::lock_guard lock(mutex);
  if (std::exchange(choices[std::string(name)], choice) == choice)
    return {};
  for (auto &[site, variants] : launched)
    if (hasIt(*site))
      variants->setChoices(choicesFor(*site));
  return {};
}

uint64_t ProgramState::launches() const {
  std::lock_guard lock(mutex);
  uint64_t total = 0;
  for (const auto &[site, variants] : launched)
    total += variants->launches();
  return total;
}

void ProgramState::describeKernels(std::vector<KernelReport> &reports) const {
  std::lock_guard lock(mutex);
  for (const auto &[site, variants] : launched)
    if (KernelReport report = variants->describe(); !report.variants.empty())
      reports.push_back(std::move(report));
}

} // namespace ompjit::engine
