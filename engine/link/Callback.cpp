#include "engine/link/Callback.h"

#include "support/Try.h"

#include "llvm/ExecutionEngine/Orc/OrcABISupport.h"

#include <sys/mman.h>

namespace ompjit::engine {

constinit thread_local void *enteredClosure = nullptr;

namespace {

using Abi = llvm::orc::OrcX86_64_SysV;
using llvm::orc::ExecutorAddr;

/// A callback's memory. ORC's trampoline enters its resolver, which saves the argument registers,
/// calls `enter`, restores them and jumps to what that gave. Unlike a closure of libffi, this needs
/// no description of the signature, which C++ could not give for a struct.
struct Callback {
  static void *enter(const Callback *self) {
    enteredClosure = self->closure;
    return self->invoker;
  }

  char trampoline[Abi::TrampolineSize + Abi::PointerSize];
  char resolver[Abi::ResolverCodeSize];
  void *invoker, *closure;
};

} // namespace

Result<std::shared_ptr<void>> makeCallback(void *invoker, std::shared_ptr<void> closure) {
  void *page =
      mmap(nullptr, sizeof(Callback), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    return makeError(ErrorKind::OutOfMemory, "the host has no room for a callback");
  auto *callback = new (page) Callback{.invoker = invoker, .closure = closure.get()};
  std::shared_ptr<void> owner(
      page, [closure = std::move(closure)](void *start) { munmap(start, sizeof(Callback)); });

  auto resolver = ExecutorAddr::fromPtr(&callback->resolver[0]);
  Abi::writeResolverCode(callback->resolver, resolver, ExecutorAddr::fromPtr(&Callback::enter),
                         ExecutorAddr::fromPtr(callback));
  Abi::writeTrampolines(callback->trampoline, ExecutorAddr::fromPtr(page), resolver, 1);
  if (mprotect(page, sizeof(Callback), PROT_READ | PROT_EXEC) != 0)
    return makeError(ErrorKind::Environment, "the system does not let memory become executable");
  return owner;
}

} // namespace ompjit::engine
