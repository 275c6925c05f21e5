#include "lowering/fortran/rewrites/concurrent/Check.h"

#include "flang/Semantics/tools.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using Fortran::semantics::Symbol;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

/// See abi/LoopChecks.h.
constexpr const char *interfaces = R"(interface
pure integer(8) function ompjit_checked_program() bind(c,name='__ompjit_checked_program')
end function
pure subroutine ompjit_check_loop(program,variable,offloads,line,column,name,file)
integer(8),value::program,offloads,line,column
class(*),intent(in)::variable(..)
character(*),intent(in)::name,file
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

/// Its bytes are given by number, so that none can end the literal or the line.
std::string literalOf(StringRef text) {
  std::string literal = "'";
  for (unsigned char letter : text)
    literal += llvm::isPrint(letter) && letter != '\'' && letter != '\\'
                   ? std::string(1, char(letter))
                   : "'//char(" + std::to_string(letter) + ")//'";
  return literal + "'";
}

} // namespace

std::string checkOfMappedData(const Plan &plan, const parser::SourcePosition &position,
                              ParallelLoops place) {
  std::set<std::string> checked, inquiries;
  std::string calls;
  for (const Access &access : plan.accesses) {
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
    calls += llvm::formatv(
        "call ompjit_check_loop(ompjit_checked_program(),{0},{1}_8,{2}_8,{3}_8,'{0}',{4})\n", path,
        int(place == ParallelLoops::Device), position.line, position.column,
        literalOf(llvm::sys::path::remove_leading_dotslash(*position.path)));
    for (size_t open = conditions.size(); open > 0; --open)
      calls += "end if\n";
  }
  if (calls.empty())
    return "";
  return "block\n" + (inquiries.empty() ? "" : "intrinsic " + llvm::join(inquiries, ",") + "\n") +
         interfaces + "if(ompjit_checked_program()/=0)then\n" + calls + "end if\nend block\n";
}

} // namespace ompjit::fortran
