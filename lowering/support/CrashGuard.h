#pragma once

namespace ompjit::lowering {

/// While one exists, a wild access or trap on any thread first calls `onCrash`, which may jump
/// away. If it returns, the signal goes to the handler that the process had before.
class CrashGuard {
public:
  explicit CrashGuard(void (*onCrash)());
  ~CrashGuard();
  CrashGuard(const CrashGuard &) = delete;
  CrashGuard &operator=(const CrashGuard &) = delete;
};

} // namespace ompjit::lowering
