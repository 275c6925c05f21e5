#include "lowering/ir/Link.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

void internalise(Module &module, const StringSet<> &linked) {
  for (const auto &name : linked) {
    auto *object = dyn_cast_if_present<GlobalObject>(module.getNamedValue(name.getKey()));
    if (!object || object->isDeclaration())
      continue;
    object->setVisibility(GlobalValue::DefaultVisibility);
    object->setLinkage(GlobalValue::InternalLinkage);
    object->setComdat(nullptr);
  }
}

} // namespace

void linkWhatIsNeeded(Module &module, std::unique_ptr<Module> library) {
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  cantFail(library->materializeMetadata());
  for (NamedMDNode &node : make_early_inc_range(library->named_metadata()))
    node.eraseFromParent();
  for (Function &function : *library)
    for (StringRef attribute : {"target-cpu", "tune-cpu", "target-features",
                                "min-legal-vector-width", "no-builtins", "frame-pointer"})
      function.removeFnAttr(attribute);
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded, internalise))
    reportFatalInternalError("a library does not link with the kernel");
}

} // namespace ompjit::lowering
