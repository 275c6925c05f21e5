#include "tools/common/Progress.h"

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <memory>
#include <string>
#include <thread>
#include <unistd.h>

using namespace std::chrono_literals;

namespace ompjit::tools {
namespace {

class ProgressLine {
public:
  /// Compilations on several threads may overlap. The line lasts until all have ended.
  void update(std::string_view work) {
    std::jthread finished;
    std::lock_guard lock(mutex);
    if (!work.empty()) {
      latest = work;
      if (running++ == 0)
        painter = std::jthread([this](const std::stop_token &stop) { paint(stop); });
    } else if (--running == 0) {
      finished = std::move(painter); // Joined once the lock is released.
    }
  }

private:
  void paint(const std::stop_token &stop) {
    constexpr const char *clearLine = "\r\x1b[K";
    std::unique_lock lock(mutex);
    int ticks = 0;
    while (!stopped.wait_for(lock, stop, 500ms, [&] { return stop.stop_requested(); }))
      std::fprintf(stderr, "%sompjit: compiling (%.1f s): %.50s", clearLine, ++ticks * 0.5,
                   latest.c_str());
    if (ticks > 0)
      std::fputs(clearLine, stderr);
  }

  std::mutex mutex;
  std::condition_variable_any stopped;
  std::string latest;
  int running = 0;
  std::jthread painter;
};

} // namespace

std::function<void(std::string_view)> progressLine() {
  if (!isatty(STDERR_FILENO))
    return nullptr;
  return std::bind_front(&ProgressLine::update, std::make_shared<ProgressLine>());
}

} // namespace ompjit::tools
