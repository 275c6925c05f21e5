// A private folder that goes with its contents, however the process ends.
#pragma once

#include "support/Try.h"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ompjit {

/// A library may not catch signals, and nothing catches SIGKILL. So a shell in a session of its own
/// waits on a pipe that only this process can write to, and removes the folder if that closes.
class TemporaryFolder {
public:
  static Result<TemporaryFolder> create() {
    const char *parent = std::getenv("TMPDIR");
    std::error_code ignored;
    std::string name =
        std::filesystem::weakly_canonical(parent && *parent ? parent : "/tmp", ignored) /
        "ompjit-XXXXXX";
    if (!mkdtemp(name.data()))
      return fileError("create the temporary folder", name);
    return TemporaryFolder(name);
  }

  TemporaryFolder(TemporaryFolder &&other) noexcept
      : path(std::exchange(other.path, {})), sweeper(std::exchange(other.sweeper, 0)),
        lifeline(other.lifeline) {}

  ~TemporaryFolder() {
    std::error_code ignored;
    if (!path.empty())
      std::filesystem::remove_all(path, ignored);
    if (!sweeper)
      return;
    kill(sweeper, SIGKILL);
    while (waitpid(sweeper, nullptr, 0) < 0 && errno == EINTR) {
    }
    close(lifeline);
  }

  std::filesystem::path path;

private:
  explicit TemporaryFolder(const std::string &name) : path(name) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
      return;
    // The second try is for a child that outlived this process and wrote one more file.
    const char *script =
        R"(read line; for try in 1 2; do command -p rm -rf -- "$0" && break; done)";
    const char *words[] = {"sh", "-c", script, name.c_str(), nullptr}, *noVariables[] = {nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    if (posix_spawn(&sweeper, "/bin/sh", &actions, &attributes, const_cast<char **>(words),
                    const_cast<char **>(noVariables)) == 0)
      lifeline = ends[1];
    else
      close(ends[1]);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
  }

  pid_t sweeper = 0;
  int lifeline = -1;
};

} // namespace ompjit
