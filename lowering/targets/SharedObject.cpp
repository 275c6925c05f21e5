#include "lowering/targets/SharedObject.h"

#include "support/TemporaryFolder.h"

#include "lld/Common/Driver.h"
#include "llvm/Plugins/PassPlugin.h"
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
namespace {

Result<std::string> runLld(const char *kind, ArrayRef<std::string> objects) {
  auto failure = [](const std::string &cause) {
    return makeError(ErrorKind::Environment, "cannot link the compiled code: ", cause);
  };
  // lld reads and writes only files.
  OMPJIT_ASSIGN(folder, TemporaryFolder::create());
  std::string output = folder.path / "linked";
  std::vector<const char *> arguments{"ld.lld", kind, "--threads=1", "-o", output.c_str()};
  std::vector<std::string> inputs(objects.size());
  for (size_t i = 0; i < objects.size(); ++i) {
    inputs[i] = concat(output, i, ".o");
    arguments.push_back(inputs[i].c_str());
    if (llvm::Error error = writeToOutput(inputs[i], [&](raw_ostream &stream) {
          stream << objects[i];
          return llvm::Error::success();
        }))
      return failure(toString(std::move(error)));
  }

  static std::mutex lldIsNotReentrant;
  std::scoped_lock lock(lldIsNotReentrant);
  std::string messages;
  raw_string_ostream stream(messages);
  if (lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode != 0)
    return failure(messages);
  auto linked = MemoryBuffer::getFile(output);
  if (!linked)
    return failure(linked.getError().message());
  return (*linked)->getBuffer().str();
}

} // namespace

Status linkSharedObject(std::string &object) {
  OMPJIT_ASSIGN(linked, runLld("-shared", object));
  object = std::move(linked);
  return {};
}

Result<std::string> mergeObjects(std::span<const std::string> objects) {
  return runLld("--relocatable", {objects.data(), objects.size()});
}

} // namespace ompjit::lowering
