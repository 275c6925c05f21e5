#include "engine/flang/Order.h"

#include "engine/flang/Messages.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Threading.h"

#include <condition_variable>
#include <thread>

namespace ompjit::engine {
namespace {

class Scheduler {
public:
  Scheduler(const Job &job, const Work &work)
      : work(work), tasks(job.units.size()), published(tasks.size()) {
    std::multimap<std::string, size_t> definers;
    for (size_t i = 0; i < tasks.size(); ++i)
      for (const std::string &name : job.units[i].modules.defines)
        definers.emplace(name, i);
    for (size_t i = 0; i < tasks.size(); ++i)
      for (const std::string &name : job.units[i].modules.uses)
        for (auto [at, end] = definers.equal_range(name); at != end; ++at)
          if (at->second != i)
            tasks[i].after.push_back(at->second);
  }

  Result<ModuleFiles> run() {
    size_t threads = llvm::hardware_concurrency().compute_thread_count();
    {
      std::vector<std::jthread> helpers;
      for (size_t i = 1; i < std::min(threads, tasks.size()); ++i)
        helpers.emplace_back([this] { serve(); });
      serve();
    }
    // A missing module is more likely the consequence of another error than its cause.
    for (State state : {State::Failed, State::LacksModule})
      for (Task &task : tasks)
        if (task.state == state)
          return std::move(task.error);
    return modulesOf(published);
  }

private:
  enum class State { Waiting, Running, Published, LacksModule, Failed };
  struct Task {
    State state = State::Waiting;
    std::vector<size_t> after;
    llvm::BitVector sees; ///< The tasks whose modules it was shown.
    bool isPartial = false;
    ModuleFiles modules;
    Error error;
  };

  ModuleFiles modulesOf(const llvm::BitVector &chosen) const {
    ModuleFiles modules;
    for (size_t i : chosen.set_bits())
      modules.insert(tasks[i].modules.begin(), tasks[i].modules.end());
    return modules;
  }

  bool isReady(const Task &task) const {
    return task.state == State::Waiting &&
           llvm::all_of(task.after, [&](size_t i) { return published[i]; });
  }

  /// The order of the uses first. Then whatever might now succeed: a unit of a cycle, which will
  /// say what it lacks, or one that needs a module of the job through a library's.
  Task *choose() {
    if (hasFailed)
      return nullptr;
    auto task = llvm::find_if(tasks, [&](const Task &task) { return isReady(task); });
    if (task == tasks.end() && running == 0)
      task = llvm::find_if(tasks, [&](const Task &task) {
        return task.state == State::Waiting ||
               (task.state == State::LacksModule && (task.isPartial || task.sees != published));
      });
    return task == tasks.end() ? nullptr : &*task;
  }

  View start(Task &task) {
    task.isPartial = isReady(task) && tasks.size() > 1;
    task.sees = published;
    if (task.isPartial) {
      task.sees.reset();
      for (size_t i : task.after)
        task.sees.set(i) |= tasks[i].sees;
    }
    task.state = State::Running;
    ++running;
    return {modulesOf(task.sees)};
  }

  void leave(Task &task, State state) {
    running -= task.state == State::Running;
    task.state = state;
    hasFailed |= state == State::Failed;
    changed.notify_all();
  }

  void serve() {
    std::unique_lock lock(mutex);
    for (;;) {
      Task *task = nullptr;
      changed.wait(lock, [&] { return (task = choose()) || running == 0; });
      if (!task)
        return;
      size_t index = task - tasks.data();
      View view = start(*task);
      lock.unlock();
      Status status = work(index, view, [&](ModuleFiles modules) {
        std::lock_guard publishing(mutex);
        task->modules = std::move(modules);
        published.set(index);
        leave(*task, State::Published);
      });
      lock.lock();
      if (status)
        continue;
      task->error = std::move(status.error());
      leave(*task,
            !published[index] && lacksModule(task->error) ? State::LacksModule : State::Failed);
    }
  }

  const Work &work;
  std::vector<Task> tasks;
  llvm::BitVector published;
  size_t running = 0; ///< Those that have yet to publish.
  bool hasFailed = false;
  std::mutex mutex;
  std::condition_variable changed;
};

} // namespace

Result<ModuleFiles> runInModuleOrder(const Job &job, const Work &work) {
  return Scheduler(job, work).run();
}

} // namespace ompjit::engine
