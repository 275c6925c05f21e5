#include "engine/flang/FrontEnd.h"

#include "abi/FrontEndReport.h"
#include "engine/support/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using llvm::StringRef;

namespace ompjit::engine {
namespace {

// These must hide none of the user's includes.
constexpr const char *inputFile = "ompjit-input.F", *outputFile = "ompjit-output",
                     *reportFile = "ompjit-report";

/// Tests put a script of their own in its place.
Path findFrontEnd() {
  std::string other = environment("OMPJIT_FRONT_END");
  return other.empty() ? ownLibrary(frontEndProgram) : Path(other);
}

/// The user can do nothing about a warning in one of these.
bool isInLibraryHeader(const Message &warning) {
  Path file = Path(devices::resolveAliases(warning.location).file).filename();
  return file == "omp_lib.h" || file.string().starts_with("mpif");
}

void addOnce(std::vector<std::string> &names, StringRef name) {
  if (!llvm::is_contained(names, name))
    names.push_back(name.str());
}

/// Adds the hash of each file that was read to `hashes`.
Reading parseReport(StringRef report, std::set<uint64_t> &hashes) {
  Reading reading;
  for (StringRef record : llvm::split(report, '\0')) {
    auto [head, text] = record.split(' ');
    uint64_t number = 0;
    if (head.substr(1).getAsInteger(10, number))
      continue;
    switch (abi::Fact(head.front())) {
      using enum abi::Fact;
    case Defines:
      addOnce(reading.modules.defines, text);
      break;
    case Uses:
      addOnce(reading.modules.uses, text);
      break;
    case SeeksInclude:
      reading.searches.includes.push_back({text.str(), unsigned(number)});
      break;
    case SeeksModule:
      addOnce(reading.searches.modules, text);
      break;
    case Reads:
      hashes.insert(number);
      break;
    case NamesFile:
      reading.searches.namesFiles = true;
      break;
    case TellsTime:
      reading.isRepeatable = false;
      break;
    case Part:
      reading.partSizes.push_back(number);
      break;
    case LacksTypeTable:
      reading.lacksTypeTable = true;
      break;
    }
  }
  return reading;
}

/// Whether the front end has read just the bytes that a key for `inputs` would cover.
bool areCovered(std::set<uint64_t> read, const Source &source, std::span<const Input> inputs) {
  std::set<uint64_t> needed;
  if (source.isFile)
    needed.insert(llvm::xxh3_64bits(source.bytes));
  for (const Input &input : inputs)
    if (input.origin == Input::Found)
      needed.insert(llvm::xxh3_64bits(StringRef(input.bytes)));
  for (const Input &input : inputs)
    if (input.origin == Input::Shadowed)
      if (uint64_t hash = llvm::xxh3_64bits(StringRef(input.bytes)); !needed.contains(hash))
        read.erase(hash);
  return read == needed;
}

} // namespace

/// One unit's runs of the front end, in a folder of their own. Flang looks there first for module
/// files.
class FrontEnd::Session {
public:
  Session(FrontEnd &owner, const Job::Unit &unit, const ModuleFiles &visible, Path folder)
      : job(owner.job), finder(owner.finder), unit(unit), visible(visible),
        folder(std::move(folder)), sharesTypeTables(!visible.empty()) {}
  ~Session() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  Result<Reading> survey() {
    OMPJIT_TRY(writeInputs());
    OMPJIT_ASSIGN(process, runProcess(command("--survey"), folder));
    return readReport(process);
  }

  Result<Translation> translate() {
    OMPJIT_TRY(writeInputs());
    Result<Translation> result = attempt();
    // Flang holds a file to one version of OpenMP, and programs keep to none.
    if (auto other = result ? std::nullopt : versionAskedFor(result.error())) {
      version = *other;
      result = attempt();
    }
    if (result && result->reading.lacksTypeTable) {
      sharesTypeTables = false;
      result = attempt();
    }
    return result;
  }

private:
  Status writeInputs() const {
    ModuleFiles given = visible;
    given.insert(job.givenFiles.begin(), job.givenFiles.end());
    // An empty file hides the user's from a cycle of uses, or from a library's module.
    for (const std::string &name : job.staleModules)
      given.try_emplace(name);
    for (const auto &[name, bytes] : given)
      OMPJIT_TRY(writeFile(folder / name, bytes));
    return unit.source->isFile ? Status() : writeFile(folder / inputFile, unit.source->bytes);
  }

  std::vector<std::string> command(const char *mode) const {
    std::vector<std::string> words{findFrontEnd(), mode, concat("--openmp=", version),
                                   concat("--report=", reportFile), "--name=" + unit.source->name};
    if (unit.aliases)
      words.push_back("--alias=" + unit.aliases->stem());
    if (sharesTypeTables)
      words.emplace_back("--share-type-tables");
    if (unit.language == Language::FixedFortran)
      words.emplace_back("--fixed-form");
    if (job.parallelLoops != ParallelLoops::Unset)
      words.push_back(concat("--parallel-loops=",
                             job.parallelLoops == ParallelLoops::Host ? "host" : "device"));
    llvm::append_range(words, unit.flags.arguments);
    for (const std::string &definition : job.definitions)
      words.insert(words.end(), {"-D", definition});
    for (const Path &include : job.folders)
      words.insert(words.end(), {"-I", include});
    words.insert(words.end(), {"-o", outputFile, unit.source->isFile ? unit.path : inputFile});
    return words;
  }

  Reading readReport(const ProcessResult &process) const {
    Result<std::string> report = readFile(folder / reportFile);
    std::set<uint64_t> hashes;
    Reading reading = parseReport(report ? StringRef(*report) : "", hashes);
    reading.succeeded = process.status == 0;
    std::vector<Input> inputs = finder.find(job, unit, reading.searches, visible);
    reading.isRepeatable &= report && areCovered(std::move(hashes), *unit.source, inputs);
    return reading;
  }

  /// Flang may print an error and still exit with 0, having dropped the construct.
  Result<std::vector<Message>> findWarnings(const ProcessResult &process) const {
    Messages messages = readMessages(process.output, unit.name());
    if (!messages.errors.empty())
      return joinErrors(messages.errors);
    if (process.status != 0) {
      Error error = process.status < 0
                        ? makeError(ErrorKind::Internal,
                                    "the Fortran front end was killed by signal ", -process.status)
                        : makeError(ErrorKind::Environment,
                                    "the Fortran front end failed with status ", process.status,
                                    ": ", process.output.substr(0, process.output.find('\n')));
      error.location.file = unit.source->name;
      return error;
    }
    std::erase_if(messages.warnings, [&](const Message &warning) {
      return unit.flags.hidesWarnings || isInLibraryHeader(warning);
    });
    if (unit.flags.failsOnWarnings && !messages.warnings.empty())
      return joinErrors(messages.warnings);
    return std::move(messages.warnings);
  }

  Result<Translation> attempt() const {
    OMPJIT_ASSIGN(process, runProcess(command("--bytecode"), folder));
    Translation translation{.reading = readReport(process)};
    OMPJIT_ASSIGN(warnings, findWarnings(process));
    translation.warnings = std::move(warnings);
    OMPJIT_ASSIGN(mlir, readFile(folder / outputFile));
    for (StringRef rest = mlir; size_t size : translation.reading.partSizes) {
      translation.parts.push_back(rest.take_front(size).str());
      rest = rest.substr(size);
    }
    for (const std::string &name : translation.reading.modules.defines) {
      OMPJIT_ASSIGN(bytes, readFile(folder / name));
      translation.modules.emplace(name, std::move(bytes));
    }
    return translation;
  }

  const Job &job;
  InputFinder &finder;
  const Job::Unit &unit;
  const ModuleFiles &visible;
  const Path folder;
  int version = 52;
  /// Leaves a type's table to the file that defines the type. Flang would repeat it in every file
  /// that uses the module, where it can be 96% of the code.
  bool sharesTypeTables;
};

Result<Path> FrontEnd::makeFolder() {
  std::call_once(once, [&] { root.emplace(TemporaryFolder::create()); });
  if (!*root)
    return root->error();
  Path folder = (*root)->path / std::to_string(folders++);
  if (std::error_code problem; !std::filesystem::create_directory(folder, problem))
    return fileError("create the temporary folder", folder);
  return folder;
}

Result<Reading> FrontEnd::survey(const Job::Unit &unit) {
  OMPJIT_ASSIGN(folder, makeFolder());
  return Session(*this, unit, {}, folder).survey();
}

Result<Translation> FrontEnd::translate(const Job::Unit &unit, const View &view) {
  // To flang this is one line, and most often a comment.
  if (StringRef text = StringRef(unit.source->bytes).trim();
      text.contains('\r') && !text.contains('\n'))
    return Error{ErrorKind::Input,
                 "the lines end in CR alone; save the file with LF or CRLF",
                 {unit.source->name}};
  OMPJIT_ASSIGN(folder, makeFolder());
  return Session(*this, unit, view.modules, folder).translate();
}

} // namespace ompjit::engine
