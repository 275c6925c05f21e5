#include "ompjit/Report.h"

#include "support/Try.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

namespace ompjit {
namespace {

using Row = std::vector<std::string>;

/// `alignment` has an 'l' or an 'r' for each column.
std::string tabulate(const std::vector<Row> &rows, std::string_view alignment) {
  auto widthOf = [](const std::string &cell) {
    int width = llvm::sys::unicode::columnWidthUTF8(cell);
    return width < 0 ? cell.size() : static_cast<size_t>(width);
  };
  std::vector<size_t> widths(alignment.size());
  for (const Row &row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], widthOf(row[column]));
  std::string text;
  for (const Row &row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      std::string padding(widths[column] - widthOf(row[column]), ' ');
      text += alignment[column] == 'r' ? padding + row[column] : row[column] + padding;
      text += "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string duration(double seconds) {
  if (seconds == 0)
    return "-";
  if (seconds < 1e-3)
    return llvm::formatv("{0:F1} us", seconds * 1e6);
  return seconds < 1 ? llvm::formatv("{0:F2} ms", seconds * 1e3).str()
                     : llvm::formatv("{0:F2} s", seconds).str();
}

std::string amount(uint64_t bytes) {
  if (bytes < 10'000)
    return concat(bytes, " B");
  auto scaled = static_cast<double>(bytes) / 1e3;
  const char *unit = "kMGTPE";
  while (scaled >= 1e3) {
    scaled /= 1e3;
    ++unit;
  }
  return llvm::formatv("{0:F1} {1}B", scaled, *unit);
}

std::string place(const SourceLocation &location) {
  return location.file.empty() ? "-" : location.str();
}

/// "[lanes=16; 0.82 times the time; chosen] a candidate"
std::string describe(const VariantReport &variant) {
  std::vector<std::string> items;
  if (!variant.tuning.empty())
    items.push_back(variant.tuning);
  if (variant.relativeTime > 0)
    items.push_back(llvm::formatv("{0:F2} times the time", variant.relativeTime));
  if (variant.isChosen)
    items.emplace_back("chosen");
  return items.empty() ? variant.reason
                       : concat("[", llvm::join(items, "; "), "] ", variant.reason);
}

} // namespace

std::string Report::str() const {
  std::vector<Row> launches{{"kernel", "at", "device", "mode", "launches", "time", "grid", "lanes",
                             "registers", "shared", "compiled in", "variant"}};
  for (const KernelReport &kernel : kernels)
    for (const VariantReport &variant : kernel.variants)
      launches.push_back({kernel.name, place(kernel.location), kernel.device, kernel.mode,
                          concat(variant.launches), duration(variant.seconds),
                          concat(variant.teams, " x ", variant.threads),
                          variant.lanes ? concat(variant.lanes) : "-",
                          variant.registers ? concat(variant.registers) : "-",
                          amount(variant.teamMemory), duration(variant.compileSeconds),
                          describe(variant)});
  std::string text = kernels.empty() ? "No kernel ran.\n" : tabulate(launches, "llllrrrrrrrl");

  std::vector<Row> copies{
      {"variable", "at", "device", "copies in", "bytes in", "copies out", "bytes out"}};
  for (const VariableReport &variable : variables)
    copies.push_back({variable.name.empty() ? "-" : variable.name, place(variable.location),
                      variable.device, concat(variable.copiesToDevice),
                      amount(variable.bytesToDevice), concat(variable.copiesFromDevice),
                      amount(variable.bytesFromDevice)});
  if (!variables.empty())
    text += "\n" + tabulate(copies, "lllrrrr");
  if (!hints.empty())
    text += '\n';
  for (const std::string &hint : hints)
    text += "hint: " + hint + "\n";
  return text;
}

} // namespace ompjit
