#include "engine/link/Callback.h"

#include "engine/cache/Serial.h"
#include "support/Try.h"

#include <sys/mman.h>

namespace ompjit::engine {

constinit thread_local void *enteredClosure = nullptr;

Result<std::shared_ptr<void>> makeCallback(void *invoker, std::shared_ptr<void> closure) {
  auto address = [](const void *pointer) { return reinterpret_cast<intptr_t>(pointer); };
  auto slot = static_cast<int32_t>(address(&enteredClosure) - address(__builtin_thread_pointer()));
  std::string code = concat("\x49\xbb", encodeAll(address(closure.get())), // mov $closure, %r11
                            "\x64\x4c\x89\x1c\x25", encodeAll(slot),       // mov %r11, %fs:slot
                            "\x49\xbb", encodeAll(address(invoker)),       // mov $invoker, %r11
                            "\x41\xff\xe3");                               // jmp *%r11

  size_t size = code.size();
  void *page = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    return makeError(ErrorKind::OutOfMemory, "the host has no room for a callback");
  std::shared_ptr<void> callback(
      page, [size, closure = std::move(closure)](void *start) { munmap(start, size); });
  std::ranges::copy(code, static_cast<char *>(page));
  if (mprotect(page, size, PROT_READ | PROT_EXEC) != 0)
    return makeError(ErrorKind::Environment, "the system does not let memory become executable");
  return callback;
}

} // namespace ompjit::engine
