#include "lowering/fortran/WideReals.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using llvm::APFloat;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

/// `list` is one number, or several among brackets and commas.
void printInHexadecimal(StringRef list, const llvm::fltSemantics &format, llvm::raw_ostream &out) {
  auto isPunctuation = [](char letter) { return StringRef("[](), ").contains(letter); };
  while (!list.empty()) {
    StringRef gap = list.take_while(isPunctuation);
    StringRef number = list.drop_front(gap.size()).take_until(isPunctuation);
    list = list.drop_front(gap.size() + number.size());
    out << gap;
    if (number.contains('.'))
      out << "0x" << llvm::toString(APFloat(format, number).bitcastToAPInt(), 16, /*Signed=*/false);
    else
      out << number;
  }
}

} // namespace

void printWithExactWideReals(StringRef mlir, llvm::raw_ostream &out) {
  const llvm::Regex constant(
      "(value = |dense<)([^<>:]*)>? : (tensor<[0-9x]*(complex<)?)?f(80|128)");
  for (StringRef line : llvm::split(mlir, '\n')) {
    llvm::SmallVector<StringRef> parts;
    // No string can hold these, since its quotes are escaped.
    bool mayHoldOne = (line.contains("f80") || line.contains("f128")) &&
                      (line.contains("\"arith.constant\"") || line.contains("\"fir.global\""));
    if (mayHoldOne && constant.match(line, &parts)) {
      StringRef list = parts[2];
      out << line.take_front(list.begin() - line.begin());
      printInHexadecimal(
          list, parts.back() == "80" ? APFloat::x87DoubleExtended() : APFloat::IEEEquad(), out);
      line = line.drop_front(list.end() - line.begin());
    }
    out << line << '\n';
  }
}

} // namespace ompjit::fortran
