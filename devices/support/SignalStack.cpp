#include "devices/support/SignalStack.h"

#include <csignal>
#include <sys/mman.h>

namespace ompjit::devices {
namespace {

/// Only a signal touches it. The embedder's handlers may come to run on it too, hence its size.
constexpr size_t stackBytes = 1 << 20;

class SignalStack {
public:
  SignalStack() {
    if (!(current().ss_flags & SS_DISABLE))
      return;
    memory = mmap(nullptr, stackBytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack_t stack{memory, 0, stackBytes}; memory != MAP_FAILED)
      sigaltstack(&stack, nullptr);
  }

  ~SignalStack() {
    stack_t none{nullptr, SS_DISABLE, 0};
    if (memory != MAP_FAILED && (current().ss_sp != memory || sigaltstack(&none, nullptr) == 0))
      munmap(memory, stackBytes);
  }

private:
  static stack_t current() {
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    return stack;
  }

  void *memory = MAP_FAILED;
};

} // namespace

constinit thread_local bool hasSignalStack = false;

void addSignalStack() {
  thread_local SignalStack stack;
  hasSignalStack = true;
}

} // namespace ompjit::devices
