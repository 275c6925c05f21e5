// How typed lines become entries, and a command its words.
#pragma once

#include "ompjit/Source.h"

#include <array>
#include <deque>

namespace ompjit::repl {

struct CommandHelp {
  std::string_view name, arguments, purpose;
  size_t fewest, most; ///< Arguments.
};
constexpr size_t any = SIZE_MAX;

constexpr std::array commandHelp = std::to_array<CommandHelp>({
    {"%load", "FILE...", "Load MLIR or Fortran, and again whenever it changes", 1, any},
    {"%array", "NAME VALUE", "Make an array that stays on the device", 2, 2},
    {"%host", "NAME VALUE", "Make one that moves only when a function maps it", 2, 2},
    {"%call", "NAME ARG...", "Call a function, and print its results", 1, any},
    {"%print", "NAME [all]", "Print an array", 1, 2},
    {"%save", "NAME FILE.npy", "Write an array", 2, 2},
    {"%drop", "NAME", "Forget an array", 1, 1},
    {"%list", "", "List the functions and arrays", 0, 0},
    {"%time", "NAME ARG...", "Time a function, on copies of its arrays", 1, any},
    {"%sweep", "VAR=A,B,C NAME ARG...",
     "Time it for each $VAR, or teams= or threads=; A..B doubles", 2, any},
    {"%compare", "A[@DEVICE] B[@DEVICE] ARG...", "Run two functions, and give the largest error", 2,
     any},
    {"%ir", "[mlir|llvm|asm|ptx] [TARGET] [NAME]", "Show the code of kernels", 0, 3},
    {"%report", "", "Show each kernel's time and each variable's traffic", 0, 0},
    {"%device", "[DEVICE]", "Show the device, or move to another", 0, 1},
    {"%undo", "", "Take back the latest change", 0, 0},
    {"%help", "", "Show this", 0, 0},
    {"%quit", "", "Leave", 0, 0},
});

using Words = std::vector<std::string>;

/// Splits a command at blanks outside quotes and brackets, and checks its name and length.
Result<Words> parseCommand(std::string_view line);

struct Sweep {
  std::string variable;
  std::vector<uint32_t> values;
};

/// Reads "n=10,20,50" or "threads=32..1024".
Result<Sweep> parseSweep(std::string_view text);

/// Gathers lines into entries: a command, or a run of definitions in one language.
class EntryReader {
public:
  void addLine(std::string_view line);
  /// Makes an entry of the definitions so far.
  void flush();

  bool isEmpty() const { return text.empty(); }
  /// Whether the definitions so far could stand alone.
  bool isComplete() const { return complete; }

  std::deque<std::string> entries;

private:
  void scanMlir(std::string_view line);
  void scanFortran(std::string_view line);

  std::string text;
  Language language = Language::Mlir;
  int64_t depth = 0; ///< Of brackets in MLIR, and of program units in Fortran.
  bool inFunction = false, hasBody = false;
  bool complete = false;
};

} // namespace ompjit::repl
