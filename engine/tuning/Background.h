// Work that no launch is waiting for, on a few threads that all engines share.
#pragma once

#include <functional>
#include <memory>

namespace ompjit::engine {

/// One job. Nobody waits for it when its owner goes or the process exits, so it owns all that it
/// uses, apart from what it touches under its `Guard`. `fork` waits until no job is left.
class Background {
public:
  /// Runs an action, unless the job's owner has gone or the process is exiting. Either of those
  /// waits for an action that has begun.
  using Guard = std::function<void(const std::function<void()> &)>;

  enum class Urgency {
    Wanted,  ///< It goes before the guesses.
    Guessed, ///< It may turn out to be useless.
  };

  Background(std::function<void(const Guard &)> work, Urgency urgency);
  Background(const Background &) = delete;
  ~Background();

  bool hasStarted() const;
  bool isDone() const;
  /// Waits for the job, or does it on this thread if it has not started.
  void finish();

  /// Once it is done: how long it took, and for how much of that it had a processor.
  double seconds() const;
  double processorSeconds() const;

  /// Those that the process could use when this was first called, before libomp bound its threads.
  static unsigned processors();
  /// How many jobs run at once.
  static unsigned width();
  static bool isBusy();

private:
  struct Job;
  class Pool;
  std::shared_ptr<Job> job;
};

} // namespace ompjit::engine
