// `sim` is only worth its passing tests if it fails a kernel that was lowered wrongly.
#include "engine/compiler/Entries.h"
#include "ompjit/ompjit.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <gtest/gtest.h>

namespace ompjit::lowering {
class Target;
}

namespace {

struct Sabotage {
  bool keepOnStack = false;
  std::optional<unsigned> dropBarrier;
} sabotage;
unsigned barrierCount = 0;

} // namespace

using Variables = llvm::SmallVector<llvm::AllocaInst *>;
using ompjit::lowering::Target;

Variables realPlace(llvm::Function &, Target &) asm("__real_" PLACE_TEAM_VARIABLES);
Variables wrappedPlace(llvm::Function &, Target &) asm("__wrap_" PLACE_TEAM_VARIABLES);
void realCheck(llvm::Module &) asm("__real_" INSERT_SIM_CHECKS);
void wrappedCheck(llvm::Module &) asm("__wrap_" INSERT_SIM_CHECKS);

extern "C" void *__real_dlopen(const char *path, int flags);

/// Makes the engine use the compiler that is linked into this program.
extern "C" void *__wrap_dlopen(const char *path, int flags) {
  bool isCompiler = path && std::string_view(path).ends_with(ompjit::engine::compilerLibrary);
  return __real_dlopen(isCompiler ? nullptr : path, flags);
}

Variables wrappedPlace(llvm::Function &entry, Target &target) {
  return sabotage.keepOnStack ? Variables() : realPlace(entry, target);
}

void wrappedCheck(llvm::Module &module) {
  llvm::SmallVector<llvm::User *> barriers(module.getFunction("__ompjit_team_barrier")->users());
  barrierCount = barriers.size();
  if (sabotage.dropBarrier)
    llvm::cast<llvm::CallInst>(barriers[*sabotage.dropBarrier])->eraseFromParent();
  realCheck(module);
}

namespace ompjit {
namespace {

Result<int> runWith(Sabotage chosen) {
  sabotage = chosen;
  Result<Engine> engine = Engine::create({.device = "sim", .cache = false});
  if (!engine)
    return engine.error();
  Result<Module> module = engine->loadFile(PROGRAM);
  return module ? module->run() : module.error();
}

TEST(Sabotage, AVariableLeftOnTheLeadersStackIsReported) {
  Result<int> status = runWith({.keepOnStack = true});
  ASSERT_FALSE(status);
  EXPECT_NE(status.error().cause.find("another thread's stack"), std::string::npos)
      << status.error().str();
}

TEST(Sabotage, EachMissingBarrierShows) {
  Result<int> intact = runWith({});
  ASSERT_TRUE(intact) << intact.error().str();
  ASSERT_EQ(*intact, 0);
  ASSERT_GE(barrierCount, 3U);

  for (unsigned barrier = 0; barrier < barrierCount; ++barrier) {
    Result<int> status = runWith({.dropBarrier = barrier});
    EXPECT_TRUE(status ? *status != 0 : status.error().kind == ErrorKind::Fault)
        << "barrier " << barrier << " of " << barrierCount;
  }
}

} // namespace
} // namespace ompjit
