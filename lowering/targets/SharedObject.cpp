#include "lowering/targets/SharedObject.h"

#include "ompjit/detail/Try.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

// Debian builds lld's LTO against Polly. Nothing here uses LTO, so Polly stays out of the library.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder &) {}};
}

using namespace llvm;

namespace ompjit::lowering {

Status linkSharedObject(std::string &object) {
  auto failure = [](const std::string &cause) {
    return makeError(ErrorKind::Environment, "cannot link the kernel: ", cause);
  };
  // lld reads and writes only files.
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("ompjit-link", folder))
    return failure(error.message());
  scope_exit removeFolder([&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string input = (folder + "/kernel.o").str(), output = (folder + "/kernel.so").str();
  if (llvm::Error error = writeToOutput(input, [&](raw_ostream &stream) {
        stream << object;
        return llvm::Error::success();
      }))
    return failure(toString(std::move(error)));

  static std::mutex lldIsNotReentrant;
  std::scoped_lock lock(lldIsNotReentrant);
  std::string messages;
  raw_string_ostream stream(messages);
  const char *arguments[] = {"ld.lld",      "-shared", "--threads=1",
                             input.c_str(), "-o",      output.c_str()};
  if (lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode != 0)
    return failure(messages);
  auto linked = MemoryBuffer::getFile(output);
  if (!linked)
    return failure(linked.getError().message());
  object = (*linked)->getBuffer();
  return {};
}

} // namespace ompjit::lowering
