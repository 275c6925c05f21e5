// What reads MLIR text before MLIR's parser does.

#include "lowering/input/Spellings.h"

#include "lowering/input/Limits.h"
#include "lowering/input/RecordTypes.h"

using namespace ompjit::lowering;

/// Every line must keep its number, and a fault must lie in the text.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  llvm::StringRef input(data, size);
  std::optional<TextFault> excess = findExcess(input);
  std::variant<std::string, TextFault> outcome = excess ? *excess : respell(input);
  if (auto *fault = std::get_if<TextFault>(&outcome)) {
    if (fault->position < input.begin() || fault->position > input.end())
      std::abort();
    return 0;
  }
  auto &text = std::get<std::string>(outcome);
  nameRecordTypes(text);
  if (llvm::StringRef(text).count('\n') != input.count('\n'))
    std::abort();
  return 0;
}
