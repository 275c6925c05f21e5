#include "engine/flang/Job.h"

#include "engine/Sources.h"
#include "engine/flang/Mpi.h"

namespace fs = std::filesystem;

namespace ompjit::engine {
namespace {

using Unit = Job::Unit;

Unit planUnit(const Source &source, const FortranFlags &flags, const Path &current,
              std::span<const Path> folders) {
  Language language = detectLanguage(source);
  if (language == Language::Mlir)
    return {&source, language};
  if (source.language == Language::Automatic && flags.form != Language::Automatic)
    language = flags.form;
  std::string name = source.name;
  if (!source.isFile) // It goes into a #line directive.
    std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
  std::error_code ignored;
  Path given = current / name;
  Path path = fs::weakly_canonical(given.parent_path(), ignored) / given.filename();
  return {&source, language, path, scanFortran(source, path, folders), flags};
}

void addUnit(Job &job, const Source &source, const FortranFlags &flags, const Path &current) {
  const Unit &unit = job.units.emplace_back(planUnit(source, flags, current, job.folders));
  job.modules.insert(unit.scan.defines.begin(), unit.scan.defines.end());
}

bool anyUnit(const Job &job, std::set<std::string> SourceScan::*names, const std::string &name) {
  return std::ranges::any_of(job.units,
                             [&](const Unit &unit) { return (unit.scan.*names).contains(name); });
}

void supplyMpi(Job &job, const Path &current) {
  if (anyUnit(job, &SourceScan::uses, "mpi") && !job.defines("mpi.mod") &&
      !job.givenFiles.contains("mpi.mod"))
    addUnit(job, mpiModuleSource(), {.hidesWarnings = true},
            current); // Its kinds are the library's, whatever the flags.
  if (anyUnit(job, &SourceScan::missingIncludes, "mpif.h"))
    if (std::optional<Path> headers = findMpiHeaders()) {
      job.folders.push_back(*headers);
      for (Unit &unit : job.units)
        if (unit.scan.missingIncludes.contains("mpif.h"))
          unit.scan = scanFortran(*unit.source, unit.path, job.folders);
    }
  for (const Path &folder : job.folders)
    if (Result<std::string> header = readFile(folder / "mpif.h")) {
      // This generic has 16-byte kinds that Debian's Flang lacks, so none of it would compile.
      constexpr std::string_view sizeOf = "include 'mpif-sizeof.h'";
      if (size_t at = header->find(sizeOf); at != std::string::npos)
        header->erase(at, sizeOf.size());
      job.givenFiles.emplace("mpif.h", std::move(*header));
      return;
    }
}

bool holds(const Path &path, const std::string &bytes) {
  Result<std::string> now = readFile(path);
  return now && *now == bytes;
}

void findModules(Job &job) {
  std::set<Path> folders(job.folders.begin(), job.folders.end());
  for (const Unit &unit : job.units)
    if (unit.isFortran())
      folders.insert(unit.path.parent_path());
  for (const Path &folder : folders)
    for (const Path &path : listFolder(folder, ".mod"))
      if (Result<std::string> bytes = readFile(path))
        job.foundModules.emplace(path, std::move(*bytes));
}

} // namespace

bool Job::defines(const Path &moduleFile) const {
  return moduleFile.extension() == ".mod" && modules.contains(moduleFile.stem());
}

bool Job::isCurrent(const Unit &unit) const {
  auto isSame = [&](const std::pair<const Path, std::string> &file) {
    return defines(file.first) || holds(file.first, file.second);
  };
  return !unit.isFortran() || ((!unit.source->isFile || holds(unit.path, unit.source->bytes)) &&
                               std::ranges::all_of(unit.scan.includes, isSame) &&
                               std::ranges::all_of(foundModules, isSame));
}

Job planJob(std::span<const Source> sources, const CompileOptions &options,
            const FortranFlags &flags, ModuleFiles givenModules) {
  Job job{.definitions = options.definitions,
          .parallelLoops = options.parallelLoops,
          .givenFiles = std::move(givenModules)};
  std::error_code ignored;
  Path current = fs::current_path(ignored);
  for (const std::string &folder : options.includeDirectories)
    job.folders.push_back(current / folder);
  job.folders.push_back(current);

  for (const Source &source : sources)
    addUnit(job, source, flags, current);
  if (!job.hasFortran())
    return {std::move(job.units)};
  supplyMpi(job, current);
  findModules(job);
  std::erase_if(job.givenFiles, [&](const auto &file) { return job.defines(file.first); });
  return job;
}

} // namespace ompjit::engine
