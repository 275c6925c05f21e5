// `sim` is only worth its passing tests if it fails a kernel that was lowered wrongly.
#include "engine/compiler/Entries.h"
#include "ompjit/ompjit.h"
#include "tests/property/Nests.h"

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
  bool dropAllBarriers = false;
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
  llvm::SmallVector<llvm::User *> barriers;
  if (llvm::Function *barrier = module.getFunction("__ompjit_team_barrier"))
    llvm::append_range(barriers, barrier->users());
  barrierCount = barriers.size();
  for (unsigned index = 0; index < barrierCount; ++index)
    if (sabotage.dropAllBarriers || sabotage.dropBarrier == index)
      llvm::cast<llvm::CallInst>(barriers[index])->eraseFromParent();
  realCheck(module);
}

namespace ompjit {
namespace {

/// Runs relay.mlir if there is no `text`.
Result<int> runWith(Sabotage chosen, const std::string &text = {}) {
  sabotage = chosen;
  Result<Engine> engine = Engine::create({.device = "sim", .cache = false});
  if (!engine)
    return engine.error();
  Result<Module> module =
      text.empty() ? engine->loadFile(PROGRAM) : engine->loadString(text, "nest.mlir");
  return module ? module->run() : module.error();
}

bool fails(const Result<int> &status) {
  return status ? *status != 0 : status.error().kind == ErrorKind::Fault;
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

  for (unsigned barrier = 0; barrier < barrierCount; ++barrier)
    EXPECT_TRUE(fails(runWith({.dropBarrier = barrier})))
        << "barrier " << barrier << " of " << barrierCount;
}

// Not all can: in some, the regions have one thread or are on paths that are not taken.
TEST(Sabotage, RandomNestsNeedTheirBarriers) {
  constexpr unsigned programs = 20;
  unsigned tried = 0, noticed = 0;
  for (unsigned seed = 0; tried < programs; ++seed) {
    barrierCount = 0;
    noticed += fails(runWith({.dropAllBarriers = true}, nests::generateProgram(seed, 1)));
    tried += barrierCount > 0;
  }
  RecordProperty("noticed", int(noticed));
  EXPECT_GE(noticed, programs * 2 / 3);
}

} // namespace
} // namespace ompjit
