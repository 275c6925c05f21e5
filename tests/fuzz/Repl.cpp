#include "tools/common/Text.h"
#include "tools/common/Values.h"
#include "tools/repl/Syntax.h"

using namespace ompjit;

namespace {

/// Whether reading the value could open a file, or make a large array as it was asked to.
bool isCostly(const std::string &word) {
  auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  return word.ends_with(".npy") ||
         (word.find(':') != word.npos && std::ranges::count_if(word, isDigit) > 5);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  repl::EntryReader reader;
  for (std::string_view line : tools::split({data, size}, '\n'))
    reader.addLine(line);
  reader.flush();
  for (const std::string &entry : reader.entries) {
    Result<repl::Words> words = repl::parseCommand(entry);
    for (const std::string &word : words ? *words : repl::Words()) {
      (void)repl::parseSweep(word);
      if (isCostly(word))
        continue;
      Element element = allElements[size % allElements.size()];
      if (Result<Array> value = tools::parseValue(word, element, Order::ColumnMajor))
        tools::formatValue(*value);
    }
  }
  return 0;
}
