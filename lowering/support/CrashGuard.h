#pragma once

namespace ompjit::lowering {

/// While one exists, a wild access or trap on any thread first calls `onCrash`, which may jump
/// away. If it returns, the signal goes to the handler that the process had before.
///
/// `llvm::CrashRecoveryContext` would not do in a library, as other threads run while one compiles.
/// When one of them takes a signal, LLVM's handler turns recovery off for all and raises the signal
/// anew. So the embedder's handler gets no faulting address, which a garbage collector or a Java
/// machine needs to go on, and the compilation is left unguarded.
class CrashGuard {
public:
  explicit CrashGuard(void (*onCrash)());
  ~CrashGuard();
  CrashGuard(const CrashGuard &) = delete;
  CrashGuard &operator=(const CrashGuard &) = delete;
};

} // namespace ompjit::lowering
