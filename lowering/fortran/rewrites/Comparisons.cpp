// Turns `atomic compare` into an atomic update that captures the old value. The statements then run
// again on that value, which gives whatever they capture.
//
//   !$omp atomic compare capture          e1 = e; d1 = d
//   if (x == e) then                      !$omp atomic capture
//     x = d                         =>    old = x
//   else                                  x = merge(d1, seen, seen == e1)
//     v = x                               !$omp end atomic
//   end if                                if (old == e1) then; old = d1; else; v = old; end if
//
// Flang takes no `merge` in an update, so `seen` stands in for `x` and makes it a write. In the
// MLIR it becomes the argument of an `omp.atomic.update`.

#include "lowering/fortran/rewrites/Comparisons.h"

#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "flang/Parser/tools.h"
#include "flang/Semantics/tools.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/IRMapping.h"

using namespace llvm::omp;
using Fortran::parser::Expr;

namespace ompjit::fortran {
namespace {

constexpr char standIn[] = "ompjit_seen";

/// The parts of the statements under the directive, in any of their forms.
struct Statements {
  explicit Statements(const parser::Block &body) { add(body); }

  void add(const parser::Block &block) {
    for (const parser::ExecutionPartConstruct &part : block) {
      if (const auto *line = parser::Unwrap<parser::IfStmt>(part)) {
        condition = parser::Unwrap<Expr>(std::get<0>(line->t));
        update = parser::Unwrap<parser::AssignmentStmt>(std::get<1>(line->t).statement);
      } else if (const auto *choice = parser::Unwrap<parser::IfConstruct>(part)) {
        condition = parser::Unwrap<Expr>(std::get<1>(std::get<0>(choice->t).statement.t));
        if (const auto &then = std::get<parser::Block>(choice->t); then.size() == 1)
          update = parser::Unwrap<parser::AssignmentStmt>(then.front());
        if (const auto &otherwise = std::get<3>(choice->t))
          add(std::get<parser::Block>(otherwise->t));
      } else if (const auto *capture = parser::Unwrap<parser::AssignmentStmt>(part)) {
        captures.push_back(capture);
      }
    }
  }

  const Expr *condition = nullptr;
  const parser::AssignmentStmt *update = nullptr;
  std::vector<const parser::AssignmentStmt *> captures;
};

bool isSameText(CharBlock first, CharBlock second) {
  return withoutBlanks(first) == withoutBlanks(second);
}

struct Comparison {
  const Expr *left = nullptr, *right = nullptr;
  std::string sign, mirroredSign;
};

Comparison comparisonIn(const Expr &test) {
  auto of = [](const Expr::IntrinsicBinary &pair, const char *sign, const char *mirrored) {
    return Comparison{&std::get<0>(pair.t).value(), &std::get<1>(pair.t).value(), sign, mirrored};
  };
  if (const auto *inner = std::get_if<Expr::Parentheses>(&test.u))
    return comparisonIn(inner->v.value());
  if (const auto *pair = std::get_if<Expr::EQ>(&test.u))
    return of(*pair, "==", "==");
  if (const auto *pair = std::get_if<Expr::EQV>(&test.u))
    return of(*pair, ".eqv.", ".eqv.");
  if (const auto *pair = std::get_if<Expr::LT>(&test.u))
    return of(*pair, "<", ">");
  if (const auto *pair = std::get_if<Expr::GT>(&test.u))
    return of(*pair, ">", "<");
  return {};
}

/// Empty unless it is a scalar of numeric or logical type.
std::string typeOf(const Expr &value, semantics::SemanticsContext &context) {
  const semantics::SomeExpr *typed = semantics::GetExpr(context, value);
  auto type = typed && typed->Rank() == 0 ? typed->GetType() : std::nullopt;
  using Category = Fortran::common::TypeCategory;
  if (!type || type->category() == Category::Character || type->category() == Category::Derived)
    return "";
  return StringRef(type->AsFortran()).lower();
}

/// Leaves a malformed construct to Flang's errors.
void expand(const Construct &construct, semantics::SemanticsContext &context, Edits &edits) {
  Statements statements(*blockOf(construct));
  if (!statements.condition || !statements.update)
    return;
  for (const parser::AssignmentStmt *capture : statements.captures)
    if (isSameText(std::get<0>(capture->t).GetSource(), statements.condition->source))
      statements.condition = &std::get<Expr>(capture->t);
  CharBlock x = std::get<0>(statements.update->t).GetSource();
  CharBlock d = std::get<Expr>(statements.update->t).source;
  auto [left, right, sign, mirroredSign] = comparisonIn(*statements.condition);
  if (left && !isSameText(left->source, x)) {
    std::swap(left, right);
    std::swap(sign, mirroredSign);
  }
  if (!left || !isSameText(left->source, x))
    return;
  std::string type = typeOf(*left, context), otherType = typeOf(*right, context);
  if (type.empty() || otherType.empty())
    return;

  std::string old = edits.freshName("old"), seen = edits.freshName(standIn),
              expected = edits.freshName("expected"), desired = edits.freshName("desired");
  // A first statement keeps the BLOCK from being taken for the whole of an enclosing region.
  std::string text = "continue\nblock\nintrinsic merge\n" + type + "::" + old + "," + seen + "," +
                     desired + "\n" + otherType + "::" + expected + "\n" + expected + "=" +
                     right->source.ToString() + "\n";
  if (!isSameText(d, right->source) || type != otherType)
    text += desired + "=" + d.ToString() + "\n";
  else
    desired = expected; // Such a minimum or maximum can become one instruction.
  // A failed comparison is ordered like one that succeeds, so that must be strong enough for both.
  const parser::OmpClause *fail = findClause(construct, OMPC_fail);
  bool isStrict = fail && argumentsOf(textOf(fail->source)) != "relaxed";
  text +=
      "!$omp atomic capture" + (isStrict ? " seq_cst" : clausesWhere(construct, [](Clause kind) {
        return !llvm::is_contained({OMPC_compare, OMPC_capture, OMPC_update, OMPC_fail}, kind);
      }));
  text += "\n" + old + "=" + x.ToString() + "\n" + x.ToString() + "=merge(" + desired + "," + seen +
          "," + expected + mirroredSign + seen + ")\n!$omp end atomic";
  edits.replace(lineOf(*construct.begin, edits), text);

  edits.replace(left->source, old);
  edits.replace(right->source, expected);
  edits.replace(x, old);
  edits.replace(d, desired);
  for (const parser::AssignmentStmt *capture : statements.captures)
    if (CharBlock value = std::get<Expr>(capture->t).source; isSameText(value, x))
      edits.replace(value, old);
  const char *end =
      textOf(std::get<parser::OpenMPAtomicConstruct>(construct.node->u).source).rtrim().end();
  edits.replace(construct.end ? lineOf(*construct.end, edits) : CharBlock(end, end), "\nend block");
}

/// Adds the ops between a load of the stand-in and `value`, each after those that it uses. Tells
/// whether there are any.
bool traceStandIn(mlir::Value value, llvm::SetVector<mlir::Operation *> &ops) {
  mlir::Operation *op = value.getDefiningOp();
  if (!op || llvm::isa<hlfir::DeclareOp>(op))
    return false;
  bool isUser = ops.contains(op);
  if (auto load = llvm::dyn_cast<fir::LoadOp>(op)) {
    auto variable = load.getMemref().getDefiningOp<hlfir::DeclareOp>();
    isUser = variable && variable.getUniqName().strref().contains(standIn);
  } else if (!isUser) {
    for (mlir::Value operand : op->getOperands())
      isUser |= traceStandIn(operand, ops);
  }
  if (isUser)
    ops.insert(op);
  return isUser;
}

} // namespace

void expandAtomicComparisons(const Outline &outline, semantics::SemanticsContext &context,
                             Edits &edits) {
  for (const Construct &construct : outline.constructs)
    if (construct.id() == OMPD_atomic && findClause(construct, OMPC_compare))
      expand(construct, context, edits);
}

void completeAtomicComparisons(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::omp::AtomicWriteOp> writes;
  module.walk([&](mlir::omp::AtomicWriteOp write) { writes.push_back(write); });
  for (mlir::omp::AtomicWriteOp write : writes) {
    llvm::SetVector<mlir::Operation *> ops;
    mlir::Value value = write.getExpr();
    if (!traceStandIn(value, ops))
      continue;
    mlir::OpBuilder builder(write);
    mlir::Location place = write.getLoc();
    auto update = mlir::omp::AtomicUpdateOp::create(builder, place, mlir::TypeRange(),
                                                    mlir::ValueRange(write.getX()));
    mlir::Block *body = builder.createBlock(&update.getRegion(), {}, value.getType(), place);
    mlir::IRMapping copies;
    for (mlir::Operation *op : ops) {
      if (llvm::isa<fir::LoadOp>(op))
        copies.map(op->getResult(0), body->getArgument(0));
      else
        builder.clone(*op, copies);
    }
    mlir::omp::YieldOp::create(builder, place, copies.lookup(value));
    write.erase();
    for (mlir::Operation *op : llvm::reverse(ops))
      if (op->use_empty())
        op->erase();
  }
}

} // namespace ompjit::fortran
