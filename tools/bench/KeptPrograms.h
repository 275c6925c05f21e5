// Keeps the peers' programs between runs, as building them takes longer than timing them.
#pragma once

#include <filesystem>
#include <optional>

namespace ompjit::tools::bench {

/// The place for one program in ompjit's cache folder. A new build replaces the one before.
class KeptProgram {
public:
  /// `inputs` is everything that decides what the program is.
  KeptProgram(const std::string &name, std::string inputs);

  /// The program, unless it is damaged, built from other inputs, or open to other users.
  std::optional<std::filesystem::path> find() const;
  /// Does nothing where the folder cannot be written.
  void keep(const std::filesystem::path &program) const;

private:
  /// A file's name is a hash of the inputs and of its own contents.
  std::string nameFor(const std::filesystem::path &program) const;

  std::filesystem::path folder;
  std::string inputs;
};

} // namespace ompjit::tools::bench
