// The threads have ordinary priority. A lower one would starve a job where kernels keep all cores
// busy, and could not be raised again when a launch comes to wait for it. They end with the last
// job, so a program that has warmed up has no threads but its own.
#include "engine/tuning/Background.h"

#include <cfenv>
#include <csignal>
#include <deque>
#include <pthread.h>
#include <shared_mutex>

namespace ompjit::engine {
namespace {

constexpr unsigned mostThreads = 4;
/// Where the stack has no limit, as Fortran's users like it, glibc gives a thread only 2 MiB.
constexpr size_t stackBytes = 64 << 20;

double readClock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

} // namespace

struct Background::Job {
  enum State { Queued, Running, Done };

  std::function<void(const Guard &)> work;
  std::atomic<State> state = Queued;
  double seconds = 0, processorSeconds = 0;
  std::mutex guarded;
  bool isAbandoned = false;
};

class Background::Pool {
public:
  /// It is never destroyed, since its threads may run while the process exits.
  static Pool &get() {
    static Pool &pool = *new Pool;
    return pool;
  }

  void add(const std::shared_ptr<Job> &job, Urgency urgency) {
    // Late, so that it runs before the exit handlers of the drivers that a job may use.
    [[maybe_unused]] static const int registered = std::atexit([] { get().close(); });
    std::lock_guard lock(mutex);
    queue.insert(urgency == Urgency::Wanted ? queue.begin() : queue.end(), job);
    staff();
  }

  /// Tells whether the job was still in the queue.
  bool remove(const std::shared_ptr<Job> &job) {
    std::lock_guard lock(mutex);
    return std::erase(queue, job) > 0;
  }

  /// The caller's processor is free meanwhile, so one more job may run.
  void await(Job &job) {
    std::unique_lock lock(mutex);
    ++waiting;
    staff();
    lock.unlock();
    job.state.wait(Job::Running);
    lock.lock();
    --waiting;
  }

  void run(Job &job) {
    double start = readClock(CLOCK_MONOTONIC), used = readClock(CLOCK_THREAD_CPUTIME_ID);
    std::exchange(job.work, {})([&](const std::function<void()> &action) {
      std::shared_lock open(closing);
      std::lock_guard lock(job.guarded);
      if (!isClosed && !job.isAbandoned)
        action();
    });
    job.seconds = readClock(CLOCK_MONOTONIC) - start;
    job.processorSeconds = readClock(CLOCK_THREAD_CPUTIME_ID) - used;
    job.state = Job::Done;
    job.state.notify_all();
  }

  unsigned processors = 1, width = 1;
  std::atomic<unsigned> threads = 0;

private:
  Pool() {
    if (sched_getaffinity(0, sizeof allowed, allowed) == 0)
      processors = CPU_COUNT_S(sizeof allowed, allowed);
    width = std::clamp(processors - 1, 1U, mostThreads);
    auto resume = [] { get().mutex.unlock(); };
    pthread_atfork([] { get().drainAndLock(); }, resume, resume);
  }

  /// If no thread can be started, a job stays in the queue until someone needs it.
  void staff() {
    if (queue.empty() || threads >= width + waiting)
      return;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stackBytes);
    // The program's signals are for its own threads.
    sigset_t blocked;
    sigfillset(&blocked);
    for (int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE})
      sigdelset(&blocked, fault);
    pthread_attr_setsigmask_np(&attributes, &blocked);
    pthread_t thread;
    auto start = [](void *) -> void * { return get().serve(), nullptr; };
    threads += pthread_create(&thread, &attributes, start, nullptr) == 0;
    pthread_attr_destroy(&attributes);
  }

  void serve() {
    // The thread that started this one may be bound to its core, and may halt on exceptions.
    sched_setaffinity(0, sizeof allowed, allowed);
    std::fesetenv(FE_DFL_ENV);
    std::unique_lock lock(mutex);
    while (!queue.empty() && threads <= width + waiting) {
      std::shared_ptr<Job> job = std::move(queue.front());
      queue.pop_front();
      job->state = Job::Running;
      lock.unlock();
      run(*std::exchange(job, nullptr));
      lock.lock();
    }
    --threads;
    threads.notify_all();
  }

  /// A child would find the compiler's locks held by a thread that it does not have.
  void drainAndLock() {
    mutex.lock();
    while (unsigned running = threads) {
      mutex.unlock();
      threads.wait(running);
      mutex.lock();
    }
  }

  void close() {
    std::lock_guard lock(closing);
    isClosed = true;
  }

  cpu_set_t allowed[8] = {}; // Room for 8192 processors.
  std::mutex mutex;
  std::deque<std::shared_ptr<Job>> queue;
  unsigned waiting = 0;
  std::shared_mutex closing;
  bool isClosed = false;
};

Background::Background(std::function<void(const Guard &)> work, Urgency urgency)
    : job(std::make_shared<Job>(std::move(work))) {
  Pool::get().add(job, urgency);
}

Background::~Background() {
  Pool::get().remove(job);
  std::lock_guard lock(job->guarded);
  job->isAbandoned = true;
}

bool Background::hasStarted() const { return job->state != Job::Queued; }
bool Background::isDone() const { return job->state == Job::Done; }

void Background::finish() {
  if (isDone())
    return;
  if (Pool &pool = Pool::get(); pool.remove(job))
    pool.run(*job);
  else
    pool.await(*job);
}

double Background::seconds() const { return job->seconds; }
double Background::processorSeconds() const { return job->processorSeconds; }

unsigned Background::processors() { return Pool::get().processors; }
unsigned Background::width() { return Pool::get().width; }
bool Background::isBusy() { return Pool::get().threads > 0; }

} // namespace ompjit::engine
