#include "engine/crash/Crashes.h"

#include "engine/cache/Serial.h"
#include "engine/crash/Record.h"
#include "engine/link/Debuggers.h"
#include "engine/link/FortranRuntime.h"
#include "engine/support/Files.h"

#include <charconv>
#include <climits>
#include <csetjmp>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ompjit::engine {
namespace {

/// In case the report waits for a lock that a crashed thread holds.
constexpr unsigned secondsToReport = 30;

char program[PATH_MAX];

std::mutex aliasMutex;
AliasRecord *firstAliases = nullptr;

void withdrawAliases(AliasRecord *record) {
  std::lock_guard lock(aliasMutex);
  AliasRecord *before = nullptr;
  for (AliasRecord *each = firstAliases; each != record; each = each->next)
    before = each;
  if (before) {
    mprotect(before, sizeof *before, PROT_READ | PROT_WRITE);
    before->next = record->next;
    mprotect(before, sizeof *before, PROT_READ);
  } else {
    firstAliases = record->next;
  }
  munmap(record, sizeof *record + record->bytes);
}

struct Decimal {
  explicit Decimal(uint64_t value) { std::to_chars(digits, std::end(digits) - 1, value); }
  char digits[24] = {};
};

void printBacktrace(const siginfo_t &signal, const ucontext_t &thread) {
  CrashRecord record{signal, thread.uc_mcontext, firstAnnouncedObject(), gettid() == getpid(),
                     reinterpret_cast<uintptr_t>(firstAliases)};
  // A descriptor that the process itself has opened needs no permission to trace it.
  int memory = open("/proc/self/mem", O_RDONLY);
  Decimal descriptor(memory), address(reinterpret_cast<uintptr_t>(&record));
  char *arguments[] = {program, descriptor.digits, address.digits, nullptr}, *environment = nullptr;
  pid_t child = 0;
  if (memory >= 0 && posix_spawn(&child, program, nullptr, nullptr, arguments, &environment) == 0)
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
}

void onCrash(int number, siginfo_t *signal, void *thread) {
  static std::atomic<pid_t> reporter = 0;
  static std::atomic<bool> isFlushing = false;
  static sigjmp_buf afterFlush;
  if (pid_t first = 0; reporter.compare_exchange_strong(first, gettid())) {
    alarm(secondsToReport);
    // The buffers are on the heap, so this may crash again.
    if (sigsetjmp(afterFlush, /*savemask=*/1) == 0) {
      isFlushing = true;
      flushProgramOutput();
    }
    isFlushing = false;
    printBacktrace(*signal, *static_cast<ucontext_t *>(thread));
  } else if (first != gettid()) {
    for (;;)
      pause();
  } else if (isFlushing) {
    siglongjmp(afterFlush, 1);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

} // namespace

std::shared_ptr<void> announceAliases(std::span<const devices::AliasTable> tables) {
  if (tables.empty())
    return nullptr;
  std::string bytes = encodeAll(tables);
  size_t size = sizeof(AliasRecord) + bytes.size();
  void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    return nullptr;
  std::lock_guard lock(aliasMutex);
  auto *record = new (pages) AliasRecord{firstAliases, bytes.size()};
  bytes.copy(reinterpret_cast<char *>(record + 1), bytes.size());
  mprotect(pages, size, PROT_READ);
  return {firstAliases = record, withdrawAliases};
}

void reportCrashes() {
  static std::once_flag once;
  std::call_once(once, [] {
    ownLibrary("ompjit/ompjit-backtrace").native().copy(program, sizeof program - 1);
    for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
      struct sigaction action{};
      if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
        continue;
      action.sa_sigaction = onCrash;
      action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
      sigaction(number, &action, nullptr);
    }
  });
}

} // namespace ompjit::engine
