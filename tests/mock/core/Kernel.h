// What an interpreter gives the driver: a loaded module, its kernels, and teams that run them.
#pragma once

#include "tests/mock/core/Races.h"

#include <memory>
#include <optional>
#include <vector>

namespace ompjit::mock {

struct Launch;

struct Dim3 {
  uint32_t x = 1, y = 1, z = 1;

  uint64_t count() const { return uint64_t(x) * y * z; }
  /// The coordinates of an element, where x varies fastest.
  Dim3 indexOf(uint64_t number) const {
    return {uint32_t(number % x), uint32_t(number / x % y), uint32_t(number / x / y)};
  }
  std::string str() const { return concat(x, 'x', y, 'x', z); }
  bool operator==(const Dim3 &) const = default;
};

/// A parameter or variable, as a range of its space.
struct Slot {
  uint32_t offset, bytes;
  auto operator<=>(const Slot &) const = default;
};

/// The warps (AMD's wavefronts) of one block or workgroup. The scheduler gives them turns, and
/// uses the object for another team once they have all ended.
class Team {
public:
  enum class State { Runnable, AtBarrier, Ended };

  virtual ~Team() = default;
  /// Puts every warp at the kernel's start, and garbage in team memory. `number` is set by then.
  virtual void start() = 0;
  virtual State state(unsigned warp) const = 0;
  /// Runs about `budget` instructions, and throws at a fault. Returns false if the warp ended its
  /// turn by spinning (see `Polls`).
  virtual bool run(unsigned warp, int budget) = 0;
  /// Where a warp stands, for the report of a deadlock: lines that each start with "\n  ".
  virtual std::string describe(unsigned warp) const = 0;

  uint64_t number = 0;
  std::vector<ShadowWord> shadow; ///< The race detector's, of team memory.
};

class Kernel {
public:
  virtual ~Kernel() = default;
  /// Throws if the driver would refuse the launch for a reason other than `maxThreads`.
  virtual void check(const Launch &) const {}
  /// How many teams a compute unit has the registers and memory for.
  virtual unsigned teamsPerUnit(unsigned threads, uint64_t dynamicShared) const = 0;
  /// Makes what the teams of a launch have in common, which becomes `Launch::state`.
  virtual std::shared_ptr<void> prepare(Launch &) { return nullptr; }
  virtual std::unique_ptr<Team> createTeam(Launch &launch) = 0;
  /// Names the instruction at an `Access::site`, in one line.
  virtual std::string describe(uint32_t site) const = 0;

  std::string name;
  std::vector<Slot> parameters; ///< Those that the host passes.
  uint32_t parameterBytes = 0;  ///< Of `Launch::parameters`, with room for hidden ones.
  uint32_t warpWidth = 32;
  bool isLockstep = false; ///< Whether a warp's lanes are in order with each other at all times.
  uint32_t maxThreads = 1024;
  uint32_t registers = 24;
  uint32_t sharedBytes = 0;       ///< Of static team memory.
  uint32_t stackBytes = 0;        ///< For each thread, without recursion and `alloca`.
  const uint64_t serial = ++made; ///< Tells the variants of one name apart.

private:
  static inline uint64_t made = 0;
};

/// It takes its variables from `memory()`, and frees them.
class Module {
public:
  struct Variable {
    uint64_t address, bytes;
  };

  virtual ~Module() = default;
  /// Null if there is none. The module owns it.
  virtual Kernel *findKernel(std::string_view name) = 0;
  virtual std::optional<Variable> findVariable(std::string_view) { return std::nullopt; }
};

/// Saves an image in the folder that OMPJIT_MOCK_KEEP names, if it is set.
void keepImage(std::string_view image, const char *extension);

} // namespace ompjit::mock
