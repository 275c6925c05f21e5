#include "engine/offload/Globals.h"

#include "devices/sim/StaleCopies.h"
#include "engine/offload/Transfers.h"
#include "support/Try.h"

#include <algorithm>
#include <cstring>

namespace ompjit::engine {

void Globals::capture(const Site &site, SiteFunction list, devices::sim::StaleCopies *staleCopies) {
  watcher = staleCopies;
  std::vector<uint64_t> values(site.valueCount);
  list(values.data(), nullptr);
  for (const Map &map : site.maps) {
    if (!map.elementSize)
      continue;
    Variable &variable = variables.emplace_back(Variable{&map, map.address.address(values.data())});
    std::string_view bytes(variable.host, map.elementSize);
    if (bytes.find_first_not_of('\0') != std::string_view::npos)
      variable.initialValue.assign(bytes.begin(), bytes.end());
    if (watcher && map.written)
      watcher->addGlobal(devices::Range::of(variable.host, map.elementSize), map.name);
  }
  std::ranges::sort(variables, {}, &Variable::host);
}

/// The value of a constant, with each word that points into another made to point to its copy.
std::vector<char> Globals::relocated(const Variable &constant, std::span<const Copy> copies) const {
  std::vector<char> bytes = constant.initialValue;
  for (size_t offset = 0; offset + sizeof(char *) <= bytes.size(); offset += sizeof(char *)) {
    char *word = nullptr;
    std::memcpy(&word, &bytes[offset], sizeof word);
    size_t after =
        std::ranges::upper_bound(variables, word, {}, &Variable::host) - variables.begin();
    if (after == 0)
      continue;
    const Variable &target = variables[after - 1];
    if (uint64_t inside = uintptr_t(word) - uintptr_t(target.host);
        inside < target.map->elementSize) {
      word = copies[after - 1].address + inside;
      std::memcpy(&bytes[offset], &word, sizeof word);
    }
  }
  return bytes;
}

Status Globals::fill(devices::Device &device, std::vector<Copy> &copies) const {
  for (const Variable &variable : variables) {
    OMPJIT_ASSIGN(address,
                  allocateOn(device, {variable.map->elementSize, variable.map->name.c_str()}));
    copies.push_back({static_cast<char *>(address)});
  }
  for (size_t index = 0; index < variables.size(); ++index) {
    const auto &[map, host, value] = variables[index];
    Copy &copy = copies[index];
    const char *name = map->name.c_str();
    if (value.empty())
      OMPJIT_TRY(device.fill(copy.address, 0, map->elementSize));
    else if (map->written)
      OMPJIT_TRY(copyTo(device, copy.address, value.data(), value.size(), name));
    else
      OMPJIT_TRY(copyTo(device, copy.address, relocated(variables[index], copies).data(),
                        value.size(), name));
    // A weak symbol may be one that an earlier module has already put there.
    if (map->use == Map::Mapped && !device.data().find(host)) {
      OMPJIT_TRY(device.data().associate(host, copy.address, map->elementSize, name));
      copy.isAssociated = true;
    }
  }
  return {};
}

Status Globals::place(devices::Device &device) {
  if (placed.contains(&device))
    return {};
  std::vector<Copy> copies;
  Status status = fill(device, copies);
  if (status)
    placed.emplace(&device, std::move(copies));
  else
    remove(device, copies);
  return status;
}

void Globals::remove(devices::Device &device, std::span<const Copy> copies) const {
  for (size_t index = 0; index < copies.size(); ++index) {
    if (copies[index].isAssociated)
      (void)device.data().disassociate(variables[index].host);
    releaseOn(device, copies[index].address);
  }
}

void Globals::remove() {
  for (const auto &[device, copies] : std::exchange(placed, {}))
    remove(*device, copies);
  for (const Variable &variable : variables)
    if (watcher && variable.map->written)
      watcher->removeGlobal(devices::Range::of(variable.host, variable.map->elementSize));
}

} // namespace ompjit::engine
