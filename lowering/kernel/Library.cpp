#include "lowering/kernel/Library.h"

#include "abi/LibraryFunctions.h"
#include "lowering/ir/Analyses.h"
#include "lowering/ir/Link.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Bitcode/BitcodeReader.h"

extern "C" const char ompjitDeviceLibrary[], ompjitCoreLibrary[];
extern "C" const unsigned long ompjitDeviceLibrarySize, ompjitCoreLibrarySize;

using namespace llvm;

namespace ompjit::lowering {
namespace {

// As devicelib/Context.h spells them.
constexpr StringLiteral anyPrefix = "__ompjit_any_", gpuPrefix = "__ompjit_gpu_";

} // namespace

std::unique_ptr<Module> openDeviceLibrary(LLVMContext &context, bool withGpuRoutines) {
  MemoryBufferRef bitcode(withGpuRoutines ? StringRef(ompjitDeviceLibrary, ompjitDeviceLibrarySize)
                                          : StringRef(ompjitCoreLibrary, ompjitCoreLibrarySize),
                          "devicelib");
  return cantFail(getLazyBitcodeModule(bitcode, context));
}

Function *findRoutine(Module &library, StringRef name, bool gpu) {
  Function *routine = library.getFunction((anyPrefix + name).str());
  return routine || !gpu ? routine : library.getFunction((gpuPrefix + name).str());
}

void dropInlinedRoutines(Module &library) {
  for (Function &routine : library)
    if (StringRef name = routine.getName();
        name.consume_front(anyPrefix) &&
        abi::findLibraryFunction(name).has(abi::LibraryFunction::Inlined))
      routine.setName("dropped");
}

CallInst *callRoutine(IRBuilder<> &builder, StringRef name, ArrayRef<Value *> arguments,
                      Type *result) {
  auto types = map_to_vector(arguments, [](Value *argument) { return argument->getType(); });
  auto *type = FunctionType::get(result ? result : builder.getVoidTy(), types, false);
  Module *module = builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module->getOrInsertFunction((anyPrefix + name).str(), type), arguments);
}

void linkDeviceLibrary(Module &module) {
  if (any_of(module, [](const Function &function) {
        return function.isDeclaration() && function.getName().starts_with(anyPrefix);
      }))
    linkWhatIsNeeded(module, openDeviceLibrary(module.getContext(), /*withGpuRoutines=*/false));
}

void limitRuntimeInlining(Module &module) {
  constexpr size_t mostInlined = 12;
  CallGraph graph(module);
  SmallPtrSet<Function *, 32> looping;
  size_t calls = 0;
  for (Function &routine : module) {
    if (!routine.getName().starts_with((gpuPrefix + "_FortranA").str()))
      continue;
    bool isHeavy = false;
    for (CallGraphNode *reached : depth_first(graph[&routine]))
      if (Function *function = reached->getFunction();
          function && !function->isDeclaration() && hasLoop(*function)) {
        looping.insert(reached->getFunction());
        isHeavy = true;
      }
    calls += isHeavy ? routine.getNumUses() : 0;
  }
  if (calls <= mostInlined)
    return;
  for (Function &function : module) {
    if (!function.isDeclaration())
      function.addFnAttr(Attribute::OptimizeForSize);
    if (looping.contains(&function) && !function.hasFnAttribute(Attribute::AlwaysInline))
      function.addFnAttr(Attribute::NoInline);
  }
}

} // namespace ompjit::lowering
