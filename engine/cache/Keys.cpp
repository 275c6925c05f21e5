#include "engine/cache/Keys.h"

#include "engine/cache/Serial.h"
#include "engine/compiler/Entries.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/TargetParser/Host.h"

#include <fstream>

extern "C" const char __ehdr_start[]; // The linker's name for this library's first byte.

namespace ompjit::engine {
namespace {

/// A library's first page holds its headers and the linker's hash of its contents.
constexpr size_t identifyingBytes = 4096;

std::string describeBuild() {
  std::string compiler(identifyingBytes, '\0');
  std::ifstream(ownLibrary(compilerLibrary), std::ios::binary)
      .read(compiler.data(), identifyingBytes);
  return compiler.append(__ehdr_start, identifyingBytes);
}

std::string describeMachine() {
  std::set<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    if (feature.second)
      features.insert(feature.first().str());
  return encodeAll(describeBuild(), llvm::sys::getHostCPUName().str(), features);
}

class Key {
public:
  Key(std::string_view kind, const lowering::Options &options) {
    static const auto machine = llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(describeMachine()));
    add(kind, machine, options.optLevel, options.verify, options.debugInfo);
  }

  template <typename... T>
  void add(const T &...values) {
    hash.update(encodeAll(values...));
  }

  std::string finish() { return llvm::toHex(hash.final<20>(), /*LowerCase=*/true); }

private:
  llvm::BLAKE3 hash;
};

} // namespace

std::optional<std::string> programKey(std::span<const Source> sources, const FortranJob &job,
                                      const lowering::Options &options) {
  Key key("program", options);
  key.add(sources);
  if (job.units.empty())
    return key.finish();

  key.add(job.folders, job.definitions, job.givenFiles);
  std::set<Path> folders(job.folders.begin(), job.folders.end());
  for (const FortranJob::Unit &unit : job.units) {
    if (!unit.scan.complete)
      return std::nullopt;
    key.add(unit.path, unit.scan.includes);
    folders.insert(unit.path.parent_path());
  }
  // A macro can name a module, so every module file in reach counts.
  for (const Path &folder : folders)
    for (const Path &path : listFolder(folder, ".mod"))
      if (Result<std::string> bytes = readFile(path))
        key.add(path, *bytes);
  return key.finish();
}

std::string kernelKey(const Kernel &kernel, const TargetDescription &target, const Variant &variant,
                      const lowering::Options &options) {
  Key key("kernel", options);
  key.add(kernel, target, variant);
  return key.finish();
}

} // namespace ompjit::engine
