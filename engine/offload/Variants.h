// The compiled forms of one kernel on one device, and the choice among them.
#pragma once

#include "engine/offload/Grid.h"
#include "engine/offload/ThreadingChoice.h"
#include "engine/offload/Watch.h"

namespace ompjit::engine {

struct CompiledVariant {
  std::unique_ptr<devices::LoadedKernel> kernel;
  bool callsHost = false;
  Tuning tuning;
  std::string reason;
  double compileSeconds = 0;

  std::vector<Constant> constants; ///< Beyond those of its class.
  CompiledVariant *older = nullptr;

  ThreadingChoice threading;
  std::atomic<uint64_t> launches = 0, nanoseconds = 0;
  std::atomic<uint32_t> teams = 0, threads = 0; ///< Of the latest launch.
};

/// A launch first gets the variant for the *class* of its arguments: their types, which strides are
/// unit, whether arrays overlap. Once its integers have stayed the same for long enough, it gets an
/// *exact* variant with those as constants. Finding a variant that exists takes no lock.
class Variants {
public:
  using Specialisation = OffloadProgram::Specialisation;

  /// `choices` has one for each slot.
  Variants(const Kernel &kernel, const Site &site, DeviceSlot &device,
           const RuntimeOptions &options, std::vector<Specialisation> choices);
  ~Variants();

  /// `slots` are the kernel's own.
  Result<CompiledVariant *> find(const uint64_t *slots, const Grid &grid, bool disjoint);

  /// Later launches get new variants.
  void setChoices(std::vector<Specialisation> choices);

  uint64_t launches() const;
  KernelReport describe() const;

private:
  struct Class;

  Class *findClass(const uint64_t *slots, const Grid &grid, bool disjoint) const;
  Result<Class *> addClass(const uint64_t *slots, const Grid &grid, bool disjoint);
  CompiledVariant *refine(Class &group, CompiledVariant *current, const uint64_t *slots,
                          const Grid &grid);
  uint64_t repeatsThatPay(const CompiledVariant &variant, const Grid &grid) const;
  Result<CompiledVariant *> build(const Variant &variant, std::string reason,
                                  std::optional<Image> cached = {});

  const Kernel &kernel;
  const Site &site;
  DeviceSlot &device;
  const RuntimeOptions &options;
  std::atomic<Class *> newest = nullptr;

  mutable std::mutex mutex;
  std::vector<Specialisation> choices;
  std::vector<std::unique_ptr<Class>> classes;
  std::vector<std::unique_ptr<CompiledVariant>> variants;
  unsigned classCount = 0, exactCount = 0; ///< Since the choices were last set.
};

} // namespace ompjit::engine
