// From the sources of one program to its code, doing only what the cache does not hold.
#pragma once

#include "engine/Compiler.h"
#include "engine/flang/FrontEnd.h"

namespace ompjit::engine {

/// What it gives, errors too, may hold the aliases of the job's units.
class ProgramBuilder {
public:
  ProgramBuilder(Compiler &compiler, Job &job, lowering::Options options, bool withHost)
      : compiler(compiler), cache(withHost && compiler.cache ? &*compiler.cache : nullptr),
        job(job), options(std::move(options)), withHost(withHost) {}

  Result<BuiltProgram> build();

private:
  struct ProgramSearches;
  struct ConvertedUnit;

  template <typename T>
  std::optional<T> findOfUnit(const std::string &key, const Job::Unit &unit,
                              const ModuleFiles &visible, Searches &searches);
  template <typename T>
  void storeOfUnit(const std::string &key, const Job::Unit &unit, const ModuleFiles &visible,
                   const Searches &searches, const T &value);
  std::string keyOfProgram(const std::string &key, const Job &job, std::span<const Searches> all);
  std::optional<BuiltProgram> findProgram(const std::string &key);

  Result<Reading> survey(const Job::Unit &unit);
  /// Finds which modules each unit defines and uses, and supplies what they need of MPI.
  Status surveyAll();
  Status convertPart(lowering::Source &part, bool isCached);
  Status convert(std::vector<lowering::Source> &parts);
  /// Takes one unit as far as it can go without the others.
  Result<ConvertedUnit> prepare(size_t index, const View &view, const Publish &publish);
  Result<BuiltProgram> lower();

  Compiler &compiler;
  const DiskCache *cache;
  Job &job;
  const lowering::Options options;
  const bool withHost;
  InputFinder finder;
  FrontEnd frontEnd{job, finder};
  std::vector<Searches> searches; ///< Of each unit.
  std::atomic<bool> isRepeatable = true;
};

} // namespace ompjit::engine
