// Flang has no interface for this, so the linker sends its calls of a few of its own functions
// here. That misses nothing, however a name was put together.
#include "lowering/fortran/Inputs.h"

#include "lowering/fortran/Outline.h"
#include "support/LineAliases.h"

#include "flang/Parser/provenance.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace Fortran::parser;
using llvm::StringRef;
using ompjit::abi::Fact;

/// Declares Flang's function as `NAME##InFlang`, and starts the definition of the one that takes
/// its place. CMakeLists.txt finds the symbols in this file.
#define INTERCEPT(SYMBOL, RESULT, NAME, ...)                                                       \
  RESULT NAME##InFlang(__VA_ARGS__) asm("__real_" SYMBOL);                                         \
  RESULT NAME(__VA_ARGS__) asm("__wrap_" SYMBOL);                                                  \
  RESULT NAME(__VA_ARGS__)

namespace ompjit::fortran {
namespace {

struct File {
  unsigned number; ///< 0 for the source, and n for the n-th include.
  std::string alias;
};

const Settings *settings;
std::unique_ptr<llvm::raw_fd_ostream> reportStream;
std::function<void()> moduleHandler;
bool isPrescanned = false;

std::string sourcePath; ///< As Flang spells it.
std::vector<unsigned> lineAliases;
std::map<std::string, File> files;                          ///< By their paths.
std::map<std::pair<unsigned, std::string>, unsigned> asked; ///< The number of each include.
std::optional<std::string> includer;                        ///< Of the include that is sought next.

/// The working folder holds only what the engine has put there.
bool isUsers(StringRef path) {
  return !path.starts_with("./") && !path.starts_with(settings->intrinsicFolder + "/");
}

void addFile(const std::string &path, unsigned number) {
  File &file = files[path];
  file.number = number;
  if (file.alias.empty() && !settings->aliasStem.empty())
    file.alias = settings->aliasStem + "." + std::to_string(number);
}

void noteInclude(const std::string &name, const std::optional<std::string> &path) {
  unsigned beside = includer ? files.at(*includer).number + 1 : 0;
  auto [entry, isNew] = asked.try_emplace({beside, name}, asked.size() + 1);
  if (isNew)
    reportFact(Fact::SeeksInclude, name, beside);
  if (path)
    addFile(*path, entry->second);
}

const std::string &nameOf(const SourceFile &source) {
  const std::string &path = source.path();
  auto file = files.find(path);
  if (path != sourcePath && (file == files.end() || !isUsers(path))) {
    static std::set<std::string> names;
    return *names.emplace(llvm::sys::path::filename(path)).first;
  }
  if (isPrescanned && !file->second.alias.empty())
    return file->second.alias;
  return path == sourcePath ? settings->name : path;
}

std::string moduleFile(const Name &name, const Name *ancestor = nullptr) {
  return (ancestor ? ancestor->ToString() + "-" : "") + name.ToString() + ".mod";
}

} // namespace

void watchInputs(const Settings &given) {
  settings = &given;
  std::error_code ignored; // The engine will miss the file.
  if (!given.reportPath.empty())
    reportStream = std::make_unique<llvm::raw_fd_ostream>(given.reportPath, ignored);
}

void reportFact(Fact fact, StringRef text, uint64_t number) {
  // Flang may end the process at any time.
  if (reportStream)
    (*reportStream << char(fact) << number << ' ' << text << '\0').flush();
}

void endPrescan() { isPrescanned = true; }

void reportModules(const Program &program) {
  using Fortran::common::Indirection;
  for (const ProgramUnit &unit : program.v)
    if (const auto *module = std::get_if<Indirection<Module>>(&unit.u)) {
      reportFact(Fact::Defines, moduleFile(std::get<0>(module->value().t).statement.v));
    } else if (const auto *submodule = std::get_if<Indirection<Submodule>>(&unit.u)) {
      const auto &[parents, name] = std::get<0>(submodule->value().t).statement.t;
      const auto &[ancestor, parent] = parents.t;
      reportFact(Fact::Defines, moduleFile(name, &ancestor));
      reportFact(Fact::Uses, parent ? moduleFile(*parent, &ancestor) : moduleFile(ancestor));
    }
  for (const UseStmt *use : Outline(program).uses)
    if (use->nature != UseStmt::ModuleNature::Intrinsic)
      reportFact(Fact::Uses, moduleFile(use->moduleName));
}

void onUnreadableModule(std::function<void()> handler) { moduleHandler = std::move(handler); }

// NOLINTBEGIN(misc-use-internal-linkage, performance-unnecessary-value-param): Flang calls these.

/// The prescanner asks this of a file just before it seeks an include beside it.
INTERCEPT("_ZN7Fortran6parser13DirectoryNameENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
          std::string, directoryName, std::string path) {
  includer = path;
  return directoryNameInFlang(path);
}

// clang-format off
INTERCEPT("_ZN7Fortran6parser16LocateSourceFileENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEERKNS1_4listIS6_SaIS6_EEE",
          std::optional<std::string>, locate, std::string name, const std::list<std::string> &all) {
  // clang-format on
  std::list<std::string> folders = all;
  if (!sourcePath.empty() && reportStream && StringRef(name).contains("../"))
    folders.remove("."); // What lies above it is nobody's.
  std::optional<std::string> path = locateInFlang(name, folders);
  if (sourcePath.empty())
    addFile(sourcePath = path.value_or(name), 0);
  else if (!isPrescanned)
    noteInclude(name, path);
  else if (!StringRef(name).contains('/') && llvm::is_contained(all, "."))
    reportFact(Fact::SeeksModule, name);
  includer.reset();
  return path;
}

using Buffer = llvm::ErrorOr<std::unique_ptr<llvm::WritableMemoryBuffer>>;

INTERCEPT("_ZN4llvm20WritableMemoryBuffer7getFileERKNS_5TwineEbSt8optionalINS_5AlignEE", Buffer,
          readFile, const llvm::Twine &path, bool isVolatile,
          std::optional<llvm::Align> alignment) {
  // A mapped file could change after it is hashed.
  Buffer buffer = readFileInFlang(path, isVolatile || isUsers(path.str()), alignment);
  if (!buffer)
    return buffer;
  StringRef bytes((*buffer)->getBufferStart(), (*buffer)->getBufferSize());
  if (isUsers(path.str()))
    reportFact(Fact::Reads, path.str(), llvm::xxh3_64bits(bytes));
  if (path.str() == sourcePath && !settings->aliasStem.empty())
    lineAliases = aliasLines(bytes);
  return buffer;
}

// clang-format off
INTERCEPT("_ZN7Fortran6parser10AllSources12AddMacroCallENS_6common8IntervalINS0_10ProvenanceEEES5_RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
          ProvenanceRange, addMacroCall, AllSources *sources, ProvenanceRange definition,
          ProvenanceRange use, const std::string &expansion) {
  // clang-format on
  // The name of the macro may have been pasted together, but its definition is in no file.
  if (!StringRef(expansion).starts_with("\"") || !sources->IsValid(definition) ||
      sources->GetSourceFile(definition.start()))
    return addMacroCallInFlang(sources, definition, use, expansion);
  const char *text = sources->IsValid(use) ? sources->GetSource(use) : nullptr;
  StringRef name(text, text ? use.size() : 0);
  // Flang expands a macro of the command line that stands for one of its own in a single step.
  for (StringRef given : llvm::reverse(settings->definitions))
    if (auto [defined, value] = given.split('='); defined == name)
      name = value.trim();
  if (name == "__FILE__")
    reportFact(Fact::NamesFile);
  else if (name != expansion)
    reportFact(Fact::TellsTime);
  return addMacroCallInFlang(sources, definition, use, expansion);
}

INTERCEPT("_ZNK7Fortran6parser10SourceFile17GetSourcePositionEm", SourcePosition, findPosition,
          const SourceFile *source, size_t offset) {
  SourcePosition position = findPositionInFlang(source, offset);
  // A #line directive may have named another file.
  if (*position.path != source->path() && &*position.path != &settings->name)
    return position;
  position.path = nameOf(*source);
  if (isPrescanned && source->path() == sourcePath && position.line > 0 &&
      size_t(position.line) <= lineAliases.size())
    position.line = int(lineAliases[position.line - 1]);
  return position;
}

/// `__TIMESTAMP__` is the time of the file that `__FILE__` names.
INTERCEPT("_ZN4llvm3sys2fs6statusERKNS_5TwineERNS1_11file_statusEb", std::error_code, findStatus,
          const llvm::Twine &path, llvm::sys::fs::file_status &status, bool follows) {
  bool isSource = !sourcePath.empty() && !isPrescanned && path.str() == settings->name;
  return findStatusInFlang(isSource ? sourcePath : path.str(), status, follows);
}

/// Lowering would fuse a place in an included file with the include line, and then tell Flang's
/// runtime of no place at all.
// clang-format off
INTERCEPT("_ZNK7Fortran6parser10AllSources16GetInclusionInfoERKSt8optionalINS_6common8IntervalINS0_10ProvenanceEEEE",
          std::optional<ProvenanceRange>, findInclusion, const AllSources *,
          const std::optional<ProvenanceRange> &) {
  // clang-format on
  return std::nullopt;
}

/// Lowering would put the working folder before each of those names.
INTERCEPT("_ZN4llvm3sys2fs13make_absoluteERNS_15SmallVectorImplIcEE", std::error_code, makeAbsolute,
          llvm::SmallVectorImpl<char> &) {
  return {};
}

// clang-format off
INTERCEPT("_ZN7Fortran9semantics13ModFileReader4ReadENS_6parser9CharBlockESt8optionalIbEPNS0_5ScopeEb",
          void *, readModule, void *reader, CharBlock name, std::optional<bool> isIntrinsic,
          void *ancestor, bool isSilent) {
  // clang-format on
  void *scope = readModuleInFlang(reader, name, isIntrinsic, ancestor, isSilent);
  if (!scope && !isSilent)
    moduleHandler();
  return scope;
}

// NOLINTEND(misc-use-internal-linkage, performance-unnecessary-value-param)

} // namespace ompjit::fortran
