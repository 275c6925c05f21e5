#include "engine/cache/Keys.h"

#include "engine/cache/Serial.h"
#include "engine/compiler/Entries.h"
#include "engine/flang/FrontEnd.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/TargetParser/Host.h"

#include <fstream>
#include <unistd.h>

extern "C" const char __ehdr_start[]; // The linker's name for this library's first byte.

namespace ompjit::engine {
namespace {

/// A library's first page holds its headers and the linker's hash of its contents.
constexpr size_t identifyingBytes = 4096;

std::string describeBuild() {
  std::string build(__ehdr_start, identifyingBytes);
  for (const char *part : {compilerLibrary, frontEndProgram}) {
    std::string start(identifyingBytes, '\0');
    std::ifstream(ownLibrary(part), std::ios::binary).read(start.data(), identifyingBytes);
    build += start;
  }
  return build;
}

std::string describeMachine() {
  std::set<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    if (feature.second)
      features.insert(feature.first().str());
  return encodeAll(describeBuild(), llvm::sys::getHostCPUName().str(), features,
                   sysconf(_SC_LEVEL1_DCACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE),
                   sysconf(_SC_LEVEL3_CACHE_SIZE));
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

JobKeys::JobKeys(const Job &job, const lowering::Options &options) : job(job), options(options) {
  Key key("job", options);
  key.add(job.folders, job.definitions, job.parallelLoops, job.givenFiles, job.foundModules);
  surroundings = key.finish();
}

std::optional<std::string> JobKeys::program() const {
  Key key("program", options);
  key.add(options.haltsOnExceptions, options.checksHost);
  for (const Job::Unit &each : job.units)
    if (std::optional<std::string> part = unit(each, {}))
      key.add(*part);
    else
      return std::nullopt;
  return key.finish();
}

std::optional<std::string> JobKeys::unit(const Job::Unit &unit, const View &view) const {
  if (!unit.scan.complete)
    return std::nullopt;
  Key key("unit", options);
  key.add(*unit.source);
  if (unit.isFortran())
    key.add(surroundings, unit.path, unit.language, unit.flags, unit.scan.includes, view);
  return key.finish();
}

std::string pieceKey(std::string_view bitcode, const lowering::Options &options) {
  Key key("piece", options);
  key.add(bitcode);
  return key.finish();
}

std::string kernelKey(const Kernel &kernel, const TargetDescription &target, const Variant &variant,
                      const lowering::Options &options) {
  Key key("kernel", options);
  key.add(kernel, target, variant);
  return key.finish();
}

} // namespace ompjit::engine
