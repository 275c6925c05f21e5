#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::test {

/// The x86-64 levels that this machine can run, which the lane passes treat differently.
std::vector<std::string> runnableCpus();

/// A module after the CPU's steps, loaded into this process.
class Runner {
public:
  Runner(llvm::Module &module, const std::string &cpu, int optLevel);

  template <typename Signature>
  Signature *find(llvm::StringRef name) const {
    return reinterpret_cast<Signature *>(address(name));
  }

  unsigned lanes = 0; ///< The most that ompjit's own vectoriser gave any loop.

private:
  void *address(llvm::StringRef name) const;

  struct Loaded;
  std::shared_ptr<Loaded> loaded;
};

} // namespace ompjit::test
