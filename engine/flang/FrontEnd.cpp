#include "engine/flang/FrontEnd.h"

#include "engine/Sources.h"
#include "engine/flang/Messages.h"
#include "engine/flang/TypeTables.h"
#include "engine/support/Process.h"
#include "support/TemporaryFolder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using llvm::StringRef;

namespace ompjit::engine {
namespace {

/// Tests put a script of their own in its place.
Path findFrontEnd() {
  std::string other = environment("OMPJIT_FRONT_END");
  return other.empty() ? ownLibrary(frontEndProgram) : Path(other);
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

/// The user can do nothing about a warning in one of these.
bool isLibraryHeader(const Path &file) {
  return file.filename() == "omp_lib.h" || file.filename().string().starts_with("mpif");
}

/// One unit's runs of the front end, in a folder of their own. Flang looks there first for module
/// files.
class Translator {
public:
  Translator(const Job &job, const Job::Unit &unit, const View &view, Path folder)
      : job(job), unit(unit), view(view), folder(std::move(folder)),
        input(unit.source->isFile ? unit.path : this->folder / "input.F"),
        sharesTypeTables(!view.modules.empty()) {}

  Result<Translation> run() {
    OMPJIT_TRY(writeInputs());
    Result<Translation> result = attempt();
    // Flang holds a file to one version of OpenMP, and programs keep to none.
    if (auto other = result ? std::nullopt : versionAskedFor(result.error())) {
      version = *other;
      result = attempt();
    }
    auto isOurs = [&](const std::string &file) {
      return view.modules.contains(file) || result->modules.contains(file);
    };
    if (result && sharesTypeTables && !areTypeTablesAmong(result->mlir, isOurs)) {
      sharesTypeTables = false;
      result = attempt();
    }
    return result;
  }

private:
  Status writeInputs() {
    given = view.modules;
    given.insert(job.givenFiles.begin(), job.givenFiles.end());
    // An empty file hides a stale one of the user's from a `use` that the scan missed.
    for (const auto &[path, bytes] : job.foundModules)
      if (view.isPartial && job.defines(path))
        given.try_emplace(path.filename());
    for (const auto &[name, bytes] : given)
      OMPJIT_TRY(writeFile(folder / name, bytes));
    if (unit.source->isFile)
      return {};
    StringRef bytes = withoutByteOrderMark(unit.source->bytes);
    return writeFile(input, concat("#line 1 \"", unit.path.string(), "\"\n", bytes.str()));
  }

  std::vector<std::string> command(const Path &output) const {
    std::vector<std::string> words{findFrontEnd(), concat("--openmp=", version)};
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
    words.insert(words.end(), {"-o", output, input});
    return words;
  }

  /// Flang may print an error and still exit with 0, having dropped the construct.
  Result<std::vector<Message>> findWarnings(const ProcessResult &process) const {
    Messages messages = readMessages(process.output, unit.path, unit.source->name);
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
      return unit.flags.hidesWarnings || isLibraryHeader(warning.location.file);
    });
    if (unit.flags.failsOnWarnings && !messages.warnings.empty())
      return joinErrors(messages.warnings);
    return std::move(messages.warnings);
  }

  Result<Translation> attempt() const {
    Path output = folder / "output.mlir";
    OMPJIT_ASSIGN(process, runProcess(command(output), folder));
    OMPJIT_ASSIGN(warnings, findWarnings(process));

    // Locations name the file as the user did.
    OMPJIT_ASSIGN(mlir, readFile(output));
    for (const Path &path : std::set{unit.path, input})
      replaceAll(mlir, locationPrefix(path.string()), locationPrefix(unit.source->name));
    Translation translation{.mlir = std::move(mlir), .warnings = std::move(warnings)};
    for (const Path &path : listFolder(folder, ".mod")) {
      OMPJIT_ASSIGN(bytes, readFile(path));
      if (auto old = given.find(path.filename()); old == given.end() || old->second != bytes)
        translation.modules.emplace(path.filename(), std::move(bytes));
    }
    return translation;
  }

  const Job &job;
  const Job::Unit &unit;
  const View &view;
  const Path folder, input;
  ModuleFiles given;
  int version = 52;
  /// Leaves a type's table to the file that defines the type. Flang would repeat it in every file
  /// that uses the module, where it can be 96% of the text.
  bool sharesTypeTables;
};

} // namespace

Result<Translation> translateFortran(const Job &job, const Job::Unit &unit, const View &view) {
  // To flang this is one line, and most often a comment.
  if (StringRef text = StringRef(unit.source->bytes).trim();
      text.contains('\r') && !text.contains('\n'))
    return Error{ErrorKind::Input,
                 "the lines end in CR alone; save the file with LF or CRLF",
                 {unit.source->name}};
  OMPJIT_ASSIGN(folder, TemporaryFolder::create());
  return Translator(job, unit, view, folder.path).run();
}

} // namespace ompjit::engine
