#include "lowering/Steps.h"

#include "lowering/ir/MarkerCheck.h"

namespace ompjit::lowering {

Status Job::run(llvm::StringRef name, Form output, llvm::function_ref<Status()> action) {
  auto checked = [&] {
    Status status = action();
    if (status && compilation.options.verify) {
      status = output == Form::Mlir ? checkMarkers(*source) : checkMarkers(*module);
      if (!status)
        status.error().notes.push_back(concat("after step '", name.str(), "'"));
    }
    return status ? mlir::success() : compilation.report(std::move(status.error()));
  };
  return output == Form::Mlir ? compilation.step(name, source, checked)
                              : compilation.step(name, module, checked);
}

} // namespace ompjit::lowering
