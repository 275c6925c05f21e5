// The variables and constants of a program that each device has from its first use on.
#pragma once

#include "abi/Site.h"
#include "devices/Device.h"

#include "devices/sim/Sim.h"

#include <map>

namespace ompjit::engine {

/// Not thread-safe.
class Globals {
public:
  /// Notes the variables' values, which must still be their initial ones.
  /// `staleCopies` may be null.
  void capture(const Site &site, SiteFunction list, devices::sim::StaleCopies *staleCopies);
  bool empty() const { return variables.empty(); }

  /// Does nothing if they are there already. On an error none of them is left there.
  Status place(devices::Device &device);
  /// Takes them off all devices.
  void remove();

private:
  struct Variable {
    const Map *map;
    char *host;
    std::vector<char> initialValue; ///< Empty for zeros.
  };
  struct Copy {
    char *address;
    bool isAssociated = false;
  };

  Status fill(devices::Device &device, std::vector<Copy> &copies) const;
  std::vector<char> relocated(const Variable &constant, std::span<const Copy> copies) const;
  void remove(devices::Device &device, std::span<const Copy> copies) const;

  std::vector<Variable> variables; ///< By address.
  std::map<devices::Device *, std::vector<Copy>> placed;
  devices::sim::StaleCopies *watcher = nullptr;
};

} // namespace ompjit::engine
