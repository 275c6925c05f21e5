#include "tools/bench/Process.h"

#include "tools/common/Text.h"

#include <fstream>
#include <sstream>
#include <sys/wait.h>

namespace fs = std::filesystem;

namespace ompjit::tools::bench {
namespace {

/// One word for the shell, whatever it holds.
std::string quote(std::string_view word) {
  std::string quoted = "'";
  for (char letter : word)
    quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

} // namespace

Command operator+(Command first, const Command &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string spell(const Command &command) {
  std::string text;
  for (const std::string &word : command)
    text += (text.empty() ? "" : " ") + word;
  return text;
}

std::string readFile(const fs::path &path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Result<std::string> capture(const Command &command, const fs::path &scratch) {
  fs::path output = scratch / "output", errors = scratch / "errors";
  std::string line;
  for (const std::string &word : command)
    line += quote(word) + " ";
  line += "</dev/null >" + quote(output.string()) + " 2>" + quote(errors.string());
  int status =
      std::system(line.c_str()); // NOLINT(bugprone-command-processor): every word is quoted
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
    return Error{ErrorKind::Stopped, "interrupted"};
  if (status != 0) {
    constexpr size_t longestQuote = 2000;
    return Error{ErrorKind::Input,
                 "'" + command.front() + "' failed",
                 {},
                 {std::string(trim(readFile(errors).substr(0, longestQuote)))}};
  }
  return readFile(output);
}

} // namespace ompjit::tools::bench
