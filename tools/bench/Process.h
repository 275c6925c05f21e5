// Runs compilers and benchmarks, and reads what they write.
#pragma once

#include "ompjit/Error.h"

#include <filesystem>

namespace ompjit::tools::bench {

using Command = std::vector<std::string>;

Command operator+(Command first, const Command &second);

/// The words with a space between each two.
std::string spell(const Command &command);

/// Runs a command with no input, and gives its standard output. A failure quotes its errors.
Result<std::string> capture(const Command &command, const std::filesystem::path &scratch);

/// Empty if it cannot be read.
std::string readFile(const std::filesystem::path &path);

} // namespace ompjit::tools::bench
