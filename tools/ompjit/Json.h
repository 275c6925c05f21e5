// The files of `--stats` and `--trace`.
#pragma once

#include "ompjit/Engine.h"

#include <chrono>
#include <fstream>
#include <map>
#include <mutex>

namespace ompjit::tools {

std::string toJson(const Statistics &statistics);

/// Writes events as they come, in Chrome's trace format: a row for each host thread and device.
class Trace {
public:
  Status open(const std::string &path);
  void add(const Event &event);
  /// Does nothing if it is not open.
  Status close();
  ~Trace() { (void)close(); }

private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex;
  std::string path;
  std::ofstream file;
  std::map<std::string, size_t> rows;
  const char *separator = "[\n";
  Clock::time_point start = Clock::now();
};

} // namespace ompjit::tools
