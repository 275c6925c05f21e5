#include "engine/support/JobQueue.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace ompjit::engine {

struct JobQueue::Shared {
  /// An empty job ends the thread.
  void work() {
    for (;;) {
      std::unique_lock lock(mutex);
      arrived.wait(lock, [&] { return !jobs.empty(); });
      std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      if (!job)
        return;
      job();
    }
  }

  std::mutex mutex;
  std::condition_variable arrived;
  std::deque<std::function<void()>> jobs;
  std::thread thread;
};

JobQueue::JobQueue() : shared(std::make_shared<Shared>()) {}

JobQueue::~JobQueue() {
  if (!shared->thread.joinable())
    return;
  push(nullptr);
  if (shared->thread.get_id() == std::this_thread::get_id())
    shared->thread.detach();
  else
    shared->thread.join();
}

void JobQueue::push(std::function<void()> job) {
  std::lock_guard lock(shared->mutex);
  shared->jobs.push_back(std::move(job));
  if (!shared->thread.joinable())
    shared->thread = std::thread([shared = shared] { shared->work(); });
  shared->arrived.notify_one();
}

} // namespace ompjit::engine
