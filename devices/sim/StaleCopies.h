// Finds reads of a copy whose original has since been written, and the reverse.
#pragma once

#include "devices/sim/CopyIndex.h"
#include "devices/sim/Findings.h"

#include <deque>

namespace ompjit::devices::sim {

/// Follows the copies on all of an engine's simulated devices. Thread-safe, given that each device
/// makes its own calls one at a time.
///
/// It reports a read that gives another value than it would if the two shared storage, as they do
/// on `cpu`. OpenMP allows either, so by default that is a warning.
class StaleCopies {
public:
  StaleCopies(Severity severity, Warnings &warnings) : severity(severity), warnings(warnings) {}

  // What host code and the engine tell. Only a stale read can fail.

  Status noteHostAccess(const abi::sim::Place &place, abi::sim::HostAccess access, Range range);
  /// A declare-target variable, which the host may write before any device has it.
  void addGlobal(Range original, const std::string &name);
  void removeGlobal(Range original);
  /// The embedder has ended a map, and may write the memory unseen or use it for something else.
  void forget(Range original);

  // What a device tells.

  void addCopy(const std::string &device, Block &block, char *address, Range original);
  /// Those in `block`; if `original` is not 0, only the one whose original starts there.
  void removeCopies(Block &block, uintptr_t original = 0);
  /// These follow the transfer. `host` is null for a copy within the device.
  void noteCopyIn(Block &block, const void *address, const void *host, uint64_t bytes);
  void noteCopyOut(Block &block, const void *address, const void *host, uint64_t bytes);
  void startLaunch(const std::string &device);

  /// `launch` tells the device's launches apart.
  void noteKernelWrite(const abi::sim::Check &check, Copy &copy, Range original, uint64_t launch);
  Status noteKernelRead(const abi::sim::Check &check, Copy &copy, Range original);

private:
  /// Counts up when a range may have come to need checks. No two objects ever have the same.
  static uint64_t nextVersion();

  Copy &add(std::unique_ptr<Copy> copy);
  void erase(Copy &copy);
  void keepUnmapped(Copy &copy);
  void dropUnmapped(Range range);
  void inheritFromGlobal(Copy &copy);
  void applyHostAccess(const abi::sim::Place &place, abi::sim::HostAccess access, Copy &copy,
                       Range part);
  Status report(const abi::sim::Place &place, Copy &copy, Copy::Mark mark, uintptr_t original);

  const Severity severity;
  Warnings &warnings;

  std::mutex mutex;
  std::atomic<uint64_t> version = nextVersion();
  std::map<const Copy *, std::unique_ptr<Copy>> copies;
  CopyIndex index;
  std::set<Copy *> exposed;
  std::deque<Copy *> unmapped; ///< Gone with writes that the host lacks. The oldest come first.
  uint64_t unmappedBytes = 0;
};

} // namespace ompjit::devices::sim
