#include "engine/flang/FrontEnd.h"

#include "engine/Sources.h"
#include "engine/flang/Messages.h"
#include "engine/flang/Mpi.h"
#include "engine/support/Process.h"
#include "ompjit/detail/Try.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"

#include <condition_variable>
#include <thread>

namespace fs = std::filesystem;

namespace ompjit::engine {
namespace {

using Unit = FortranJob::Unit;

Result<Path> findFlang() {
  std::string name = environment("OMPJIT_FLANG");
  if (name.empty())
    name = "flang-22";
  if (std::optional<Path> path = findProgram(name))
    return *path;
  Error error = makeError(ErrorKind::Environment, "Fortran source needs Flang 22, and '", name,
                          "' was not found");
  error.notes.emplace_back("install the package flang-22, or set OMPJIT_FLANG to its path");
  return error;
}

void replaceAll(std::string &text, const std::string &from, const std::string &to) {
  std::string result;
  size_t done = 0;
  for (size_t at; (at = text.find(from, done)) != std::string::npos; done = at + from.size())
    result.append(text, done, at - done).append(to);
  text = result.append(text, done);
}

std::string locationPrefix(llvm::StringRef file) {
  std::string text = "loc(\"";
  llvm::raw_string_ostream stream(text);
  llvm::printEscapedString(file, stream);
  return text + "\"";
}

/// One run of flang at a time on each of several threads, in a folder that holds the module files.
class Translator {
public:
  Translator(const FortranJob &job, Path flang, Path folder)
      : job(job), flang(std::move(flang)), folder(std::move(folder)), tasks(job.units.size()) {
    std::multimap<std::string, size_t> definers;
    for (size_t i = 0; i < tasks.size(); ++i)
      for (const std::string &name : job.units[i].scan.defines)
        definers.emplace(name, i);
    for (size_t i = 0; i < tasks.size(); ++i)
      for (const std::string &name : job.units[i].scan.uses)
        for (auto [at, end] = definers.equal_range(name); at != end; ++at)
          if (at->second != i)
            tasks[i].after.push_back(at->second);
  }

  Result<std::vector<std::string>> run() {
    size_t threads = llvm::hardware_concurrency().compute_thread_count();
    {
      std::vector<std::jthread> helpers;
      for (size_t i = 1; i < std::min(threads, tasks.size()); ++i)
        helpers.emplace_back([this] { work(); });
      work();
    }
    // A missing module is more likely the consequence of another error than its cause.
    for (State state : {State::Failed, State::LacksModule})
      for (Task &task : tasks)
        if (task.state == state)
          return std::move(task.error);
    std::vector<std::string> mlir;
    mlir.reserve(tasks.size());
    for (Task &task : tasks)
      mlir.push_back(std::move(task.mlir));
    return mlir;
  }

private:
  enum class State { Waiting, Running, LacksModule, Failed, Done };
  struct Task {
    State state = State::Waiting;
    std::vector<size_t> after;
    size_t doneAtStart = 0;
    std::string mlir;
    Error error;
  };

  /// The scan's order first. Where that was wrong, whatever might now succeed.
  Task *choose() {
    Task *fallback = nullptr;
    for (Task &task : tasks) {
      if (task.state == State::Failed)
        return nullptr;
      auto isDone = [&](size_t i) { return tasks[i].state == State::Done; };
      if (task.state == State::Waiting && llvm::all_of(task.after, isDone))
        return &task;
      if (task.state == State::Waiting ||
          (task.state == State::LacksModule && task.doneAtStart < done))
        fallback = fallback ? fallback : &task;
    }
    return running == 0 ? fallback : nullptr;
  }

  void work() {
    std::unique_lock lock(mutex);
    for (;;) {
      Task *task = nullptr;
      changed.wait(lock, [&] { return (task = choose()) || running == 0; });
      if (!task)
        return;
      task->state = State::Running;
      task->doneAtStart = done;
      ++running;
      lock.unlock();
      Result<std::string> mlir = translate(task - tasks.data());
      lock.lock();
      --running;
      if (mlir) {
        task->state = State::Done;
        task->mlir = std::move(*mlir);
        ++done;
      } else {
        task->error = std::move(mlir.error());
        bool lacksModule = task->error.cause.find("module file") != std::string::npos;
        task->state = lacksModule ? State::LacksModule : State::Failed;
      }
      changed.notify_all();
    }
  }

  Result<std::string> translate(size_t index) const {
    const Unit &unit = job.units[index];
    Path input = unit.path, output = folder / concat(index, ".mlir");
    if (!unit.source->isFile) {
      input = folder / concat(index, ".F");
      llvm::StringRef bytes = unit.source->bytes;
      bytes.consume_front("\xEF\xBB\xBF");
      OMPJIT_TRY(writeFile(input, concat("#line 1 \"", unit.path.string(), "\"\n", bytes.str())));
    }

    OMPJIT_ASSIGN(result, runProcess(command(unit, input, output), folder));
    std::optional<Error> error = findFlangError(result.output);
    if (!error && result.status != 0)
      error = result.status < 0
                  ? makeError(ErrorKind::Internal, "flang was killed by signal ", -result.status)
                  : makeError(ErrorKind::Environment, "flang failed with status ", result.status,
                              ": ", result.output.substr(0, result.output.find('\n')));
    if (error) {
      if (error->location.file.empty() || error->location.file == unit.path)
        error->location.file = unit.source->name;
      for (std::string &note : error->notes)
        replaceAll(note, unit.path, unit.source->name);
      return std::move(*error);
    }

    // Locations name the file as the user did.
    OMPJIT_ASSIGN(mlir, readFile(output));
    replaceAll(mlir, locationPrefix(unit.path.string()), locationPrefix(unit.source->name));
    if (input != unit.path)
      replaceAll(mlir, locationPrefix(input.string()), locationPrefix(unit.source->name));
    return std::move(mlir);
  }

  std::vector<std::string> command(const Unit &unit, const Path &input, const Path &output) const {
    std::vector<std::string> words{flang, "-fc1", "-emit-hlfir", "-fopenmp", "-fopenmp-version=52",
                                   "-w"};
    // Flang's custom syntax does not always parse back. The last flag allows `private` on `target`.
    for (const char *flag : {"--mlir-print-op-generic", "--mlir-print-debuginfo",
                             "--enable-delayed-privatization-staging"})
      words.insert(words.end(), {"-mmlir", flag});
    words.emplace_back(unit.fixedForm ? "-ffixed-form" : "-ffree-form");
    if (!job.definitions.empty())
      words.emplace_back("-cpp");
    for (const std::string &definition : job.definitions)
      words.insert(words.end(), {"-D", definition});
    for (const Path &include : job.folders)
      words.insert(words.end(), {"-I", include});
    words.insert(words.end(), {"-o", output, "-x", "f95-cpp-input", input});
    return words;
  }

  const FortranJob &job;
  const Path flang, folder;
  std::vector<Task> tasks;
  size_t running = 0, done = 0;
  std::mutex mutex;
  std::condition_variable changed;
};

FortranJob::Unit planUnit(const Source &source, const Path &current,
                          std::span<const Path> folders) {
  std::string name = source.name;
  if (!source.isFile) // It goes into a #line directive.
    std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
  std::error_code ignored;
  Path given = current / name;
  Path path = fs::weakly_canonical(given.parent_path(), ignored) / given.filename();
  return {&source, detectLanguage(source) == Language::FixedFortran, path,
          scanFortran(source, path, folders)};
}

bool anyUnit(const FortranJob &job, std::set<std::string> SourceScan::*names,
             const std::string &name) {
  return llvm::any_of(job.units,
                      [&](const Unit &unit) { return (unit.scan.*names).contains(name); });
}

void supplyMpi(FortranJob &job, const Path &current) {
  if (anyUnit(job, &SourceScan::uses, "mpi") && !anyUnit(job, &SourceScan::defines, "mpi") &&
      !job.givenFiles.contains("mpi.mod"))
    job.units.push_back(planUnit(mpiModuleSource(), current, job.folders));
  if (anyUnit(job, &SourceScan::missingIncludes, "mpif.h"))
    if (std::optional<Path> headers = findMpiHeaders()) {
      job.folders.push_back(*headers);
      for (Unit &unit : job.units)
        if (unit.scan.missingIncludes.contains("mpif.h"))
          unit = planUnit(*unit.source, current, job.folders);
    }
  for (const Path &folder : job.folders)
    if (Result<std::string> header = readFile(folder / "mpif.h")) {
      // This generic has 16-byte kinds that Debian's Flang lacks, so none of it would compile.
      replaceAll(*header, "include 'mpif-sizeof.h'", "");
      job.givenFiles.emplace("mpif.h", std::move(*header));
      return;
    }
}

} // namespace

FortranJob planFortran(std::span<const Source> sources, const CompileOptions &options,
                       ModuleFiles givenModules) {
  FortranJob job{.definitions = options.definitions, .givenFiles = std::move(givenModules)};
  std::error_code ignored;
  Path current = fs::current_path(ignored);
  for (const std::string &folder : options.includeDirectories)
    job.folders.push_back(current / folder);
  job.folders.push_back(current);

  for (const Source &source : sources)
    if (detectLanguage(source) != Language::Mlir)
      job.units.push_back(planUnit(source, current, job.folders));
  if (!job.units.empty())
    supplyMpi(job, current);
  std::erase_if(job.givenFiles, [&](const auto &file) {
    return anyUnit(job, &SourceScan::defines, Path(file.first).stem());
  });
  return job;
}

Result<FortranOutput> translateFortran(const FortranJob &job) {
  if (job.units.empty())
    return FortranOutput();
  OMPJIT_ASSIGN(flang, findFlang());
  // Flang looks in its working folder first, where the user's could hold stale module files.
  OMPJIT_ASSIGN(folder, TemporaryFolder::create());
  for (const auto &[name, bytes] : job.givenFiles)
    OMPJIT_TRY(writeFile(folder.path / name, bytes));

  OMPJIT_ASSIGN(mlir, Translator(job, flang, folder.path).run());
  FortranOutput output{std::move(mlir)};
  for (const Path &path : listFolder(folder.path, ".mod")) {
    OMPJIT_ASSIGN(bytes, readFile(path));
    auto given = job.givenFiles.find(path.filename());
    if (given == job.givenFiles.end() || given->second != bytes)
      output.modules.emplace(path.filename(), std::move(bytes));
  }
  return output;
}

} // namespace ompjit::engine
