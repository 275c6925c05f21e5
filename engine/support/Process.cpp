#include "engine/support/Process.h"

#include "support/Try.h"

#include "llvm/Support/Program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ompjit::engine {

Result<ProcessResult> runProcess(const std::vector<std::string> &command, const Path &folder) {
  std::vector<char *> words;
  words.reserve(command.size() + 1);
  for (const std::string &word : command)
    words.push_back(const_cast<char *>(word.c_str()));
  words.push_back(nullptr);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return fileError("run", command.front());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  int problem = posix_spawn(&child, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  Result<std::string> output = readAll(ends[0], concat("the output of ", command.front()));
  close(ends[0]);
  if (problem != 0) {
    errno = problem;
    return fileError("run", command.front());
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (!output)
    return std::move(output.error());
  return ProcessResult{WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status),
                       std::move(*output)};
}

std::optional<Path> findProgram(const std::string &name) {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  if (!path || access(path->c_str(), X_OK) != 0)
    return std::nullopt;
  std::error_code ignored;
  return std::filesystem::absolute(*path, ignored);
}

} // namespace ompjit::engine
