// State that a thread carries from one iteration to the next. Each use gives the same results
// whichever iterations the thread gets, and also if its state starts afresh between two of them.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

#include <optional>

namespace ompjit::generator {
namespace {

enum class Storage {
  Private,
  ThreadPrivate,
  Owned, ///< The part of a shared array that `$owner` selects, of `$owners` parts.
};

/// Declares variables in one kind of storage.
struct State {
  /// `$name` is a scalar.
  void scalar(const std::string &name, std::optional<int> first = {}) const {
    if (storage != Storage::Owned && (draft.isPlain || !draft.oneIn(3)))
      return declare({name, sharing(first)}, first);
    table(name, first);
    draft.bind(name, concat("$", name, "(2)"));
  }

  /// `$name(k)` is an element, for k from 1 to `rows`.
  void table(const std::string &name, std::optional<int> first = {}) const {
    std::string placeholder = "$" + name;
    if (storage == Storage::Owned) {
      bool ownerIsLast = !draft.oneIn(3);
      declare(
          {name, Sharing::Shared, integerType, ownerIsLast ? "(rows, $owners)" : "($owners, rows)"},
          first.value_or(0));
      draft.bind(name, placeholder + (ownerIsLast ? "(#, $owner)" : "($owner, #)"));
    } else if (!draft.isPlain && draft.oneIn(3)) {
      declare({name, sharing(first), "type(record)"}, {});
      if (first)
        draft.add(draft.before, concat(placeholder, " = record(0, ", *first, ")"));
      draft.bind(name, placeholder + "%items(#)");
    } else {
      declare({name, sharing(first), integerType, "(rows)"}, first);
      draft.bind(name, placeholder + "(#)");
    }
  }

  Sharing sharing(std::optional<int> first) const {
    if (storage == Storage::ThreadPrivate)
      return Sharing::ThreadPrivate;
    return first ? Sharing::FirstPrivate : Sharing::Private;
  }

  void declare(const Variable &variable, std::optional<int> first) const {
    draft.declare(variable);
    if (first)
      draft.add(draft.before, concat("$", variable.name, " = ", *first));
  }

  Draft &draft;
  Storage storage;
};

/// Remembers the last result of a function.
std::string lastResult(const State &state) {
  state.scalar("known", -1);
  state.scalar("answer");
  state.draft.scratch({"key"});
  return "$key = " + state.draft.pick({"$value/256", "i/7", "i/100", "lag"}) + R"(
    if ($key /= $known) then
      $known = $key
      $answer = mixed($key)
    end if
    $out(i) = $answer + $value)";
}

/// Remembers every result of a function.
std::string allResults(const State &state) {
  state.table("answers", -1);
  state.draft.scratch({"key"});
  return R"(
    $key = 1 + mod($value, rows)
    if ($answers($key) < 0) $answers($key) = mixed($key + lag)
    $out(i) = $answers($key))";
}

/// Sets something up in the first iteration, which a counter or a flag tells.
std::string firstUse(const State &state) {
  Draft &draft = state.draft;
  state.scalar("seen", 0);
  std::string head = draft.pick(
      {"$seen = $seen + 1\n if ($seen == 1) then\n", "$seen = $seen + 2\n if ($seen < 3) then\n",
       "$seen = $seen - lag\n if ($seen == -lag) then\n", "if ($seen == 0) then\n $seen = 1\n"});
  if (draft.oneIn(2)) {
    state.scalar("base");
    return head + "$base = src(lag) + 1\n end if\n $out(i) = $base + $value";
  }
  state.table("table");
  draft.scratch({"k"});
  return head + R"(
      do $k = 1, rows
        $table($k) = src($k) + 1
      end do
    end if
    $out(i) = $table(1 + mod($value, rows)))";
}

/// Leaves an array as it found it.
std::string restoredTable(const State &state) {
  state.table("marks", 3);
  state.draft.scratch({"k"});
  return R"(
    $k = 1 + mod($value, rows)
    $marks($k) = $marks($k) + src(i)
    $out(i) = $marks(1) + 2*$marks(1 + mod($value, rows))
    $marks($k) = $marks($k) - src(i))";
}

/// Uses the elements of an array in turn, and looks back at the previous one.
std::string ring(const State &state) {
  state.scalar("slot", 1);
  state.table("ring", 0);
  state.draft.scratch({"previous"});
  return R"(
    $previous = $slot
    $slot = 1 + mod($slot, rows)
    $ring($slot) = $ring($previous) + $value
    $out(i) = $ring($slot) - $ring($previous))";
}

/// Two variables that change in step.
std::string invariant(const State &state) {
  state.scalar("up", 5);
  state.scalar("down", 9);
  state.draft.scratch({"t"});
  return "$t = " + state.draft.pick({"1", "$value"}) + R"(
    $up = $up + $t
    $out(i) = $up + $down
    $down = $down - $t)";
}

/// Carries nothing, but two iterations of a thread must not use the array at once.
std::string workspace(const State &state) {
  state.table("work");
  state.draft.scratch({"k"});
  return R"(
    do $k = 1, rows
      $work($k) = src(i) + $k
    end do
    $out(i) = $work(1 + mod($value, rows)))";
}

void addState(Draft &draft, Storage storage, const std::string &findOwner = "") {
  draft.output("out");
  auto use = draft.oneIn(3) ? firstUse
                            : draft.pick({lastResult, allResults, restoredTable, ring, invariant});
  if (storage != Storage::Private && draft.oneIn(3))
    use = workspace;
  addPiece(draft, findOwner + "\n" + use({draft, storage}));
}

/// Each thread adds up its own share, and hands it in after the loop.
void addPartialSum(Draft &draft) {
  draft.declare({"share", Sharing::Private});
  draft.declare({"sum", Sharing::Shared});
  draft.add(draft.before, "$sum = 0");
  draft.add(draft.opening["parallel"], "$share = 0");
  draft.add(draft.closing["parallel"], "!$omp atomic update\n $sum = $sum + $share");
  draft.compareAfter("$sum");
  addPiece(draft, draft.pick({"$share = $share + 1", "$share = $share + $value"}));
}

std::string drawTicket(Draft &draft) {
  draft.declare({"next", Sharing::Shared});
  draft.add(draft.before, "$next = 0");
  return R"(
    !$omp atomic capture
    $next = $next + 1
    $owner = $next
    !$omp end atomic)";
}

/// Each thread gets at least one of the iterations, and keeps the number of its last.
std::string dealNumbers(Draft &draft) {
  draft.declare({"e", Sharing::Implicit});
  return R"(
    !$omp do schedule(static, 1)
    do $e = 1, $owners
      $owner = $e
    end do)";
}

/// Bounds the numbers of teams and threads, and binds `$owners` to their product.
void boundThreads(Draft &draft) {
  int teams = draft.form.has("teams") ? draft.between(1, 3) : 1;
  int threads = draft.form.has("parallel") ? draft.between(2, 4) : 1;
  if (draft.form.has("teams"))
    draft.addClause("teams", concat("num_teams(", teams, ")"));
  if (!draft.form.has("target"))
    draft.add(draft.before, concat("!$ call omp_set_num_threads(", threads, ")"));
  else if (draft.form.has("parallel"))
    draft.addClause("parallel", concat("num_threads(", threads, ")"));
  draft.bind("owners", concat(teams * threads));
  draft.bind("threads", concat(threads));
}

} // namespace

void addPrivateState(Draft &draft) {
  if (draft.form.opens("parallel") && draft.oneIn(3))
    return addPartialSum(draft);
  addState(draft, Storage::Private);
}

void writePrivateState(Draft &draft) {
  chooseNest(draft, {isWorksharing});
  if (draft.form.has("do") && draft.oneIn(5))
    draft.addClause("do", draft.pick({"schedule(dynamic, 16)", "schedule(static, 3)"}));
  addPrivateState(draft);
}

void writeOwnedMemory(Draft &draft) {
  if (draft.oneIn(3)) {
    chooseNest(draft, {[](const Form &form) { return form.opens("parallel"); }});
    boundThreads(draft);
    draft.declare({"owner", Sharing::Private});
    draft.add(draft.opening["parallel"], draft.oneIn(3) ? dealNumbers(draft) : drawTicket(draft));
    return addState(draft, Storage::Owned);
  }
  chooseNest(draft, {isWorksharing});
  if (!draft.form.has("target") && draft.oneIn(2))
    return addState(draft, Storage::ThreadPrivate);
  if (draft.oneIn(2)) {
    boundThreads(draft);
    draft.scratch({"owner"});
    return addState(draft, Storage::Owned,
                    "$owner = 1 + omp_get_thread_num() + $threads*omp_get_team_num()");
  }
  // A thread draws its ticket when it first needs one: at most once an iteration.
  draft.bind("owners", "$total");
  draft.declare({"owner", Sharing::FirstPrivate});
  draft.add(draft.before, "$owner = 0");
  addState(draft, Storage::Owned, concat("if ($owner == 0) then", drawTicket(draft), "\nend if"));
}

} // namespace ompjit::generator
