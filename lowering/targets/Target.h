#pragma once

#include "abi/Image.h"
#include "abi/Kernel.h"
#include "lowering/support/Options.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// What the kernel passes need to know about where a kernel will run. One serves one compilation.
/// `place` is the kernel's first parameter: its `abi::ThreadPlace`, if the target has them.
class Target {
public:
  struct Traits {
    bool gpu = false;       ///< Stacks are private, and the host's functions out of reach.
    bool hostEntry = false; ///< The entry is an `abi::HostEntry`.
    bool lockstep = false;  ///< A warp's lanes cannot wait for one another.
    bool checked = false;   ///< It is `sim`, whose checks want the source's lines, names and loops.
    unsigned warpWidth = 1;
  };
  struct Grid {
    llvm::Value *team, *teams, *thread, *threads;
  };

  static Result<std::unique_ptr<Target>> create(const TargetDescription &description, int optLevel);
  virtual ~Target() = default;

  /// Whether `emit` takes large variables off the stack.
  virtual bool movesLargeVariables() const { return false; }

  virtual Grid readGrid(llvm::IRBuilder<> &builder, llvm::Value *place) = 0;
  /// A generic pointer to new memory that the team shares.
  virtual llvm::Value *reserveTeamMemory(llvm::IRBuilder<> &builder, llvm::Value *place,
                                         uint64_t size, llvm::Align alignment,
                                         const llvm::Twine &name) = 0;
  virtual void barrier(llvm::IRBuilder<> &builder, llvm::Value *place) = 0;
  virtual llvm::Value *shuffleDown(llvm::IRBuilder<> &builder, llvm::Value *place,
                                   llvm::Value *value, llvm::Value *distance) = 0;
  virtual void pause(llvm::IRBuilder<> &builder, llvm::Value *place) = 0;
  virtual void exitThread(llvm::IRBuilder<> &builder, llvm::Value *place) = 0;
  /// Marks a place that lanes in lockstep must come to together, so that no pass copies it into
  /// the paths that lead there.
  virtual void gatherLanes(llvm::IRBuilder<> & /*builder*/) {}
  /// Says that `update` is on memory that the plugin allocated on this very device.
  virtual void assumeOwnMemory(llvm::AtomicRMWInst & /*update*/) {}

  /// Gives the module the target's conventions and math library. The primitives above are still
  /// calls. `maxThreads` is 0 if any team size must work.
  virtual Status prepare(llvm::Function &entry, unsigned maxThreads) = 0;
  virtual void optimise(llvm::Module &module) = 0;
  /// Fills in the image's bytes, as assembly or binary, and its team memory.
  virtual Status emit(llvm::Module &module, Stage stage, Image &image) = 0;

  const Traits traits;
  const int optLevel;
  const std::unique_ptr<llvm::TargetMachine> machine;

protected:
  Target(Traits traits, int optLevel, std::unique_ptr<llvm::TargetMachine> machine)
      : traits(traits), optLevel(optLevel), machine(std::move(machine)) {}
};

Result<std::unique_ptr<Target>> createHostTarget(const TargetDescription &description,
                                                 int optLevel);
Result<std::unique_ptr<Target>> createNvptx(const TargetDescription &description, int optLevel);
Result<std::unique_ptr<Target>> createAmdgpu(const TargetDescription &description, int optLevel);

} // namespace ompjit::lowering
