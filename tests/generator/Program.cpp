#include "tests/generator/Program.h"

#include "tests/generator/Kinds.h"
#include "tests/generator/Pieces.h"
#include "tests/generator/Region.h"
#include "tests/generator/Text.h"

namespace ompjit::generator {
namespace {

/// Enough iterations for the engine to build a variant for exact values, and for a loop on the host
/// to become a kernel.
constexpr int longTargetLoop = 1100, longHostLoop = 17000;
/// Enough launches with the same values for that variant to be built and used.
constexpr int launchesUntilExact = 18;

constexpr const char *mixFunction = R"(
  integer function mixed(x)
    !$omp declare target
    integer, intent(in) :: x
    mixed = iand(ieor(37*x, x/8) + 11, 1023)
  end function)";

/// Most of the other pieces are independent, so that the first alone decides what the loop allows.
void addOtherPiece(Draft &draft) {
  if (!draft.oneIn(4))
    addIndependent(draft);
  else if (draft.isInOrder && draft.oneIn(2))
    addRecurrence(draft);
  else if (draft.form.hasPlainThreads() && draft.oneIn(2))
    draft.pick({addPrivateState, addRunningReduction, addOwnAtomics})(draft);
  else
    draft.pick({addColumnRecurrence, addHugeSubscript, addExactMath})(draft);
}

/// The module, with the routine `tested` and its twin `serial`.
std::string writeModule(Draft &draft) {
  std::string globals, arguments, declarations;
  for (const Variable &variable : draft.variables) {
    if (variable.sharing == Sharing::ThreadPrivate)
      globals += concat(declaration(draft, variable), "!$omp threadprivate(", variable.name, ")\n");
    else
      declarations += declaration(draft, variable);
    if (variable.sharing == Sharing::Input || variable.sharing == Sharing::Compared)
      arguments += concat(arguments.empty() ? "" : ", ", variable.name);
  }
  std::string code = concat(draft.before, writeRegion(draft), draft.after);
  std::string routine = concat(
      "(", arguments, ")\n", code.find("ieee_") == std::string::npos ? "" : "use ieee_exceptions\n",
      declarations, code, "end subroutine\n");
  draft.bind("constants", concat("margin = ", margin, ", rows = ", draft.between(4, 9),
                                 ", wp = ", draft.pick({4, 8})));
  return concat(draft.expand(R"(
    module generated
      use omp_lib
      implicit none
      integer, parameter :: $constants
      type :: record
        integer :: tag, items(rows)
      end type
    )"),
                globals, "contains\n", draft.procedures, "subroutine tested", routine,
                "subroutine serial", withoutOpenMP(routine), "end module\n");
}

/// Binds `$plan` to rows of launches, n, m, lag and shift, and `$most` to the largest n*m. A long
/// loop comes first or second. Some programs repeat it until its exact variant exists, and then
/// change its values one after another.
void planLaunches(Draft &draft) {
  int least = draft.form.has("target") ? longTargetLoop : longHostLoop;
  int m = draft.nest.hasTwoLoops ? draft.pick({3, 8, 16, 37}) : 1;
  int n = (least + draft.between(0, 200)) / m;
  int lag = draft.pick({1, 1, 2, 5}), shift = draft.between(0, 1);
  std::vector<std::array<int, 5>> rows = {
      {draft.oneIn(3) ? launchesUntilExact : 1, n, m, lag, shift},
      {1, n, m, draft.between(1, 8), shift == 0 ? draft.between(1, 8) : 0},
      {1, n - draft.between(1, 9), m - (m > 1), lag, shift}};
  std::array shortLoop = {1, draft.pick({1, 2, 7, 20}), m, lag, draft.between(0, 2)};
  rows.insert(draft.oneIn(4) ? rows.begin() : rows.end(), shortLoop);

  std::string plan;
  for (const auto &row : rows)
    for (int number : row)
      plan += concat(plan.empty() ? "" : ", ", number);
  draft.bind("plan",
             concat("plan(5, ", rows.size(), ") = reshape([", plan, "], [5, ", rows.size(), "])"));
  draft.bind("most", concat(n * m));
}

/// Each array argument is a column of `integers` or `reals`, which hold a copy for each routine.
void bindArguments(Draft &draft) {
  std::map<std::string, int> columns;
  std::string arguments = "n, m, lag, shift, zero";
  for (const Variable &variable : draft.variables) {
    if (variable.sharing != Sharing::Compared)
      continue;
    int column = columns.emplace(variable.name, columns.size() + 1).first->second;
    if (!variable.overlaps.empty())
      arguments += concat(", integers(shift - margin:, ", columns.at(variable.overlaps), ", #)");
    else
      arguments +=
          concat(", ", variable.type == realType ? "reals" : "integers", "(:, ", column, ", #)");
  }
  draft.bind("arguments", arguments);
  draft.bind("columns", concat(columns.size()));
}

std::string writeMain(Draft &draft) {
  planLaunches(draft);
  bindArguments(draft);
  draft.bind("call", concat(draft.beforeCall, "call tested($arguments(1))\n", draft.afterCall));
  // The loops are flat and the output is one call, to keep the compile time short.
  return draft.expand(R"(
    program main
      use generated
      implicit none
      integer, parameter :: $plan
      integer, target, save :: integers(-margin:$most + margin, $columns, 2)
      real(wp), target, save :: reals(-margin:$most + margin, $columns, 2)
      integer :: row, launch, n, m, lag, shift, zero, e, c, noise
      zero = command_argument_count()
      noise = 1
      do row = 1, size(plan, 2)
        n = plan(2, row)
        m = plan(3, row)
        lag = plan(4, row)
        shift = plan(5, row)
        do launch = 1, plan(1, row)
          do c = 1, $columns + zero
            do e = -margin, $most + margin
              noise = mod(75*noise + 74, 65537)
              integers(e, c, :) = iand(noise, 1023)
              reals(e, c, :) = iand(noise, 1023)
            end do
          end do
          $call
          call serial($arguments(2))
          do c = 1, $columns + zero
            do e = -margin, $most + margin
              if (integers(e, c, 1) == integers(e, c, 2) .and. reals(e, c, 1) == reals(e, c, 2)) cycle
              print *, 'row, launch, array, element:', row, launch, c, e
              print *, 'got, expected:', integers(e, c, :), reals(e, c, :)
              stop 1
            end do
          end do
        end do
      end do
    end program)");
}

} // namespace

std::span<const Kind> allKinds() {
  static constexpr Kind kinds[] = {{"independent", writeIndependent},
                                   {"private-state", writePrivateState},
                                   {"owned-memory", writeOwnedMemory},
                                   {"running-reduction", writeRunningReduction},
                                   {"one-thread", writeOneThread},
                                   {"proof", writeProof},
                                   {"schedule", writeSchedule},
                                   {"two-loops", writeTwoLoops},
                                   {"simd", writeSimd},
                                   {"atomics", writeAtomics},
                                   {"aliases", writeAliases},
                                   {"huge-subscripts", writeHugeSubscripts},
                                   {"math", writeMath},
                                   {"exceptions", writeExceptions}};
  return kinds;
}

Program generateProgram(uint64_t seed, const Kind &kind) {
  Draft draft(seed);
  for (const char *name : {"n", "m", "lag", "shift", "zero"})
    draft.variables.push_back({name, Sharing::Input});
  draft.variables.push_back({"src", Sharing::Compared});
  draft.argumentShape = draft.pick({"(-margin:)", "(-margin:n*m + margin)"});
  draft.add(draft.procedures, mixFunction);

  draft.isPlain = draft.oneIn(3);
  kind.write(draft);
  for (int others = draft.isPlain ? 0 : draft.pick({0, 1, 1, 2}); others > 0; --others)
    addOtherPiece(draft);

  std::string source = writeModule(draft);
  source += writeMain(draft);
  return {
      concat("! Seed ", seed, ", kind ", kind.name, ". ", draft.environment, "\n", layOut(source)),
      draft.environment, draft.form.has("target")};
}

} // namespace ompjit::generator
