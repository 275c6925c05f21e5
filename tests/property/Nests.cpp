#include "tests/property/Nests.h"

#include "tests/property/Kernel.h"
#include "tests/property/Statements.h"

namespace ompjit::nests {
namespace {

using enum Operation;

const char *const prologue = R"(omp.critical.declare @lock
omp.private {type = private} @private : i64
omp.private {type = firstprivate} @firstprivate : i64 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  %value = llvm.load %from : !llvm.ptr -> i64
  llvm.store %value, %to : i64, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}

// Keeps an earlier failure; otherwise gives `code` unless the cells have the checksum `want`.
func.func private @check(%status: i32, %code: i32, %cells: !llvm.ptr, %from: i64, %to: i64, %want: i64) -> i32 attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %factor = arith.constant 1000003 : i64
  %fine = arith.constant 0 : i32
  %got = scf.for %i = %from to %to step %one iter_args(%sum = %zero) -> i64 : i64 {
    %at = llvm.getelementptr %cells[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %cell = llvm.load %at : !llvm.ptr -> i64
    %scaled = arith.muli %sum, %factor : i64
    %next = arith.addi %scaled, %cell : i64
    scf.yield %next : i64
  }
  %same = arith.cmpi eq, %got, %want : i64
  %mine = arith.select %same, %fine, %code : i32
  %clean = arith.cmpi eq, %status, %fine : i32
  %result = arith.select %clean, %mine, %status : i32
  return %result : i32
}
)";

std::string declareReduction(Operation operation, const char *combiner, int64_t neutral) {
  return concat("omp.declare_reduction ", reductionName(operation),
                " : i64 init {\n^bb0(%old: i64):\n  %neutral = arith.constant ", neutral,
                " : i64\n  omp.yield(%neutral : i64)\n} combiner {\n^bb0(%a: i64, %b: i64):\n"
                "  %c = arith.",
                combiner, " %a, %b : i64\n  omp.yield(%c : i64)\n}\n");
}

void check(Draft &draft, Value cellsValue, const std::vector<uint64_t> &cells) {
  Value status = draft.out.constant(0, "i32");
  for (size_t record = 1; record < draft.records.size(); ++record) {
    uint64_t sum = 0;
    for (int64_t i = draft.records[record - 1]; i < draft.records[record]; ++i)
      sum = sum * 1000003 + cells[i];
    std::vector<Value> arguments{status,
                                 draft.out.constant(int64_t(record), "i32"),
                                 cellsValue,
                                 draft.out.constant(draft.records[record - 1]),
                                 draft.out.constant(draft.records[record]),
                                 draft.out.constant(int64_t(sum))};
    status = draft.out.declare("i32");
    draft.out.line(concat(status.name(), " = func.call @check(", list(arguments, &Value::name),
                          ") : (", list(arguments, &Value::type), ") -> i32"));
  }
  draft.out.line("return " + status.typed());
}

} // namespace

std::string generateProgram(uint64_t seed, unsigned size) {
  Draft draft{std::mt19937_64(seed), int(size)};
  Scope host{.cells = draft.out.declare(pointerType), .id = draft.out.constant(0)};
  host.values = {host.id};
  for (int64_t i = 0; i < inputCells; ++i) {
    Value index = draft.out.constant(i);
    draft.out.store(index, draft.out.element(host.cells, index));
  }
  for (int64_t i = draft.below(4); i > 0; --i)
    declareVariable(draft, host);
  target(draft, host);
  for (const Variable &variable : host.variables)
    recordVariable(draft, host, variable);

  std::vector<uint64_t> cells(draft.records.back());
  draft.out.run(host.cells, cells.data());
  check(draft, host.cells, cells);
  std::string text = concat(
      prologue, declareReduction(Add, "addi", 0), declareReduction(Xor, "xori", 0),
      declareReduction(Max, "maxsi", INT64_MIN), draft.out.functions,
      "llvm.mlir.global internal @cells(#llvm.zero) : !llvm.array<CELLS x i64>\n"
      "func.func @main() -> i32 {\n  ",
      host.cells.name(), " = llvm.mlir.addressof @cells : !llvm.ptr\n", draft.out.text, "}\n");
  for (size_t at = 0; (at = text.find("CELLS", at)) != std::string::npos;)
    text.replace(at, 5, std::to_string(cells.size()));
  return text;
}

} // namespace ompjit::nests
