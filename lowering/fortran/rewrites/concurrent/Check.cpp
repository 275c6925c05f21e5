#include "lowering/fortran/rewrites/concurrent/Check.h"

#include "flang/Semantics/tools.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using Fortran::semantics::Symbol;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

/// See offload/ConcurrentLoops.h and offload/LoopChecks.h.
constexpr const char *interfaces = R"(interface
pure integer(8) function ompjit_checked_program() bind(c,name='__ompjit_checked_program')
end function
pure subroutine ompjit_check_variable(program,offloads,variable,name)
integer(8),value::program,offloads
class(*),intent(in)::variable(..)
character(*),intent(in)::name
end subroutine
pure subroutine ompjit_check_line(line)
integer(8),value::line
end subroutine
pure subroutine ompjit_check_callees(program,offloads)
integer(8),value::program,offloads
end subroutine
end interface
)";

bool asksOnlyForShape(const Access &access) {
  StringRef before = textOf({access.line->source.begin(), access.source.begin()}).rtrim();
  if (!before.consume_back("(") || !access.parts.back().subscripts.empty())
    return false;
  before = before.rtrim();
  StringRef function = before.substr(before.find_last_of(" (,=+-*/<>:") + 1);
  return llvm::is_contained<std::initializer_list<StringRef>>({"size", "lbound", "ubound", "shape"},
                                                              function);
}

/// The inquiry that says whether the symbol has components to name, or null if it always has.
const char *inquiryFor(const Symbol &symbol) {
  return semantics::IsPointer(symbol)       ? "associated"
         : semantics::IsAllocatable(symbol) ? "allocated"
                                            : nullptr;
}

/// Those of the loop, and those that its internal procedures make to variables that it sees too.
std::vector<Access> allAccesses(const Plan &plan) {
  std::vector<Access> accesses = plan.accesses;
  llvm::SetVector<const semantics::Scope *> procedures;
  auto findCallees = [&](CharBlock code) {
    for (const parser::Name *name : namesIn(code, plan.outline))
      if (const Symbol *symbol = name->symbol ? &name->symbol->GetUltimate() : nullptr;
          symbol && symbol->scope() &&
          semantics::ClassifyProcedure(*symbol) == semantics::ProcedureDefinitionClass::Internal)
        procedures.insert(symbol->scope());
  };
  findCallees(plan.mask);
  findCallees(plan.body);
  for (size_t next = 0; next < procedures.size(); ++next) {
    CharBlock code = procedures[next]->sourceRange();
    findCallees(code);
    for (Access &access : accessesIn(code, plan.outline))
      if (const Symbol *seen = plan.scope->FindSymbol(access.parts[0].name);
          seen && &seen->GetUltimate() == &access.variable())
        accesses.push_back(std::move(access));
  }
  return accesses;
}

} // namespace

std::string checkOfMappedData(const Plan &plan, const std::vector<int> &sourceLines,
                              ParallelLoops place) {
  std::set<std::string> checked, inquiries;
  std::string calls;
  std::string first =
      llvm::formatv("ompjit_checked_program(),{0}_8", int(place == ParallelLoops::Device));
  for (const Access &access : allAccesses(plan)) {
    const Symbol &variable = access.variable();
    std::string path = access.parts[0].name.ToString();
    if (plan.isOwn(variable) || plan.privates.count(path) || plan.firstprivates.count(path) ||
        semantics::IsAssumedRank(variable) || asksOnlyForShape(access))
      continue;
    // It checks the designator up to its first array.
    std::vector<std::string> conditions;
    const Access::Part *part = access.parts.data();
    auto require = [&](const char *inquiry) {
      inquiries.insert(inquiry);
      conditions.push_back(llvm::formatv("if({0}({1}))then\n", inquiry, path));
    };
    for (; part != &access.parts.back() && part->symbol->Rank() == 0 &&
           semantics::IsVariableName(*part[1].symbol);
         path += "%" + (++part)->name.ToString()) {
      if (semantics::IsOptional(*part->symbol))
        require("present");
      if (const char *inquiry = inquiryFor(*part->symbol))
        require(inquiry);
    }
    if ((part->symbol->Rank() == 0 && access.kind == Access::Read) || !checked.insert(path).second)
      continue;
    if (semantics::IsOptional(*part->symbol))
      require("present");
    if (const char *inquiry = inquiryFor(*part->symbol))
      require(inquiry);
    calls += llvm::join(conditions, "");
    calls += llvm::formatv("call ompjit_check_variable({0},{1},'{1}')\n", first, path);
    for (size_t open = conditions.size(); open > 0; --open)
      calls += "end if\n";
  }
  if (plan.calls) {
    for (int line : sourceLines)
      calls += llvm::formatv("call ompjit_check_line({0}_8)\n", line);
    calls += llvm::formatv("call ompjit_check_callees({0})\n", first);
  }
  if (calls.empty())
    return "";
  return "block\n" + (inquiries.empty() ? "" : "intrinsic " + llvm::join(inquiries, ",") + "\n") +
         interfaces + "if(ompjit_checked_program()/=0)then\n" + calls + "end if\nend block\n";
}

} // namespace ompjit::fortran
