#pragma once

#include "lowering/targets/Target.h"

namespace ompjit::lowering {

/// What NVPTX and AMDGPU have in common.
class GpuTarget : public Target {
public:
  llvm::Value *reserveTeamMemory(llvm::IRBuilder<> &builder, llvm::Value *place, uint64_t size,
                                 llvm::Align alignment, const llvm::Twine &name) override;
  void optimise(llvm::Module &module) override;

protected:
  using Target::Target;

  /// Installs the triple and layout, and gives variables their address spaces. Atomics get one of
  /// the scopes, since a kernel synchronises with nothing outside its device.
  void adopt(llvm::Function &entry, llvm::CallingConv::ID convention, llvm::StringRef deviceScope,
             llvm::StringRef teamScope);

  /// Links the vendor's math library if the module calls libm. `rename` gives the vendor's name for
  /// a function such as "exp"; the library is the first of `paths` that exists.
  Status linkMath(llvm::Module &module,
                  llvm::function_ref<std::string(llvm::StringRef, bool isFloat)> rename,
                  llvm::function_ref<std::vector<std::string>()> paths, llvm::StringRef advice);

  static uint64_t measureTeamMemory(const llvm::Module &module);
};

} // namespace ompjit::lowering
