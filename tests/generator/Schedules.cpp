// Loops that rely on what a schedule promises, within one loop or across two.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {
namespace {

void declareFirstPrivate(Draft &draft, const std::string &name, int first) {
  draft.declare({name, Sharing::FirstPrivate});
  draft.add(draft.before, concat("$", name, " = ", first));
}

/// One thread runs each chunk, in order.
void addChunkRecurrence(Draft &draft) {
  const Form &form = draft.form;
  draft.bind("chunk", draft.pick({"2", "8", "13", "64", "(lag + 1)"}));
  if (form.has("distribute") && (!form.has("do") || draft.oneIn(2))) {
    draft.addClause("distribute", "dist_schedule(static, $chunk)");
    draft.bind("threads", draft.pick({"1", "(1 + zero)"}));
    if (form.has("do"))
      limitByClause(draft);
    if (draft.oneIn(2))
      draft.addClause("teams", "num_teams(3)");
  } else {
    if (form.has("distribute"))
      draft.addClause("distribute", "dist_schedule(static, 6*$chunk)");
    draft.addClause("do", draft.pick({"schedule(static, $chunk)", "schedule(dynamic, $chunk)"}));
  }
  if (draft.oneIn(2))
    return addPiece(draft, "if (mod($at, $chunk) /= 0) $out(i) = $out($earlier(1)) + $value");
  draft.declare({"running", Sharing::Private});
  addPiece(draft, R"(
    if (mod($at, $chunk) == 0) $running = 0
    $running = $running + $value
    $out(i) = $running)",
           Freedom::Call);
}

/// A thread's iterations follow one another without a gap.
void addContiguous(Draft &draft) {
  if (draft.form.has("distribute"))
    draft.addClause("distribute", "dist_schedule(static)");
  if (draft.form.has("do"))
    draft.addClause("do", "schedule(static)");
  declareFirstPrivate(draft, "place", -1);
  addPiece(draft,
           draft.pick({R"(
    if ($place < 0) $place = $at
    $out(i) = $place
    $place = $place + 1)",
                       R"(
    $out(i) = src($earlier(1))
    if ($place >= 0) $out(i) = $place
    $place = src(i))"}),
           Freedom::Call);
}

/// A thread's iterations only go up.
void addMonotonic(Draft &draft) {
  if (draft.form.has("distribute"))
    draft.addClause("distribute", "dist_schedule(static)");
  if (draft.form.has("do"))
    draft.addClause("do",
                    draft.pick({"schedule(static)", "schedule(static, 1)", "schedule(static, 7)",
                                "schedule(monotonic: dynamic)", "schedule(monotonic: guided)"}));
  declareFirstPrivate(draft, "cursor", 0);
  addPiece(draft, draft.pick({"$cursor = max($cursor, $at)\n $out(i) = $cursor", R"(
    do while (8*($cursor + 1)**2 <= $at)
      $cursor = $cursor + 1
    end do
    $out(i) = $cursor)"}));
}

/// Chunks are dealt to the threads in turn.
void addRoundRobin(Draft &draft) {
  draft.bind("chunk", draft.pick({"1", "3", "lag"}));
  draft.addClause("do", "schedule(static, $chunk)");
  draft.scratch({"round"});
  addPiece(draft, R"(
    $round = $chunk*omp_get_num_threads()
    if ($at < $round) then
      $out(i) = $at
    else
      $out(i) = $out($earlier($round)) + $round
    end if)",
           Freedom::Call);
}

} // namespace

void writeSchedule(Draft &draft) {
  chooseNest(draft, {isWorksharing,
                     /*scheduleCoversNest=*/true});
  draft.output("out");
  if (!draft.form.has("teams") && draft.oneIn(5))
    return addRoundRobin(draft);
  draft.pick({addChunkRecurrence, addChunkRecurrence, addContiguous, addMonotonic})(draft);
}

void writeTwoLoops(Draft &draft) {
  auto hasRoomForTwo = [](const Form &form) {
    return form.opens("parallel") || form.opens("teams");
  };
  chooseNest(draft, {.accepts = hasRoomForTwo, .hasSecondLoop = true});
  draft.output("first");
  draft.output("second");
  addPiece(draft, "$first(i) = $first(i) + $value");

  bool hasTeams = draft.form.has("teams");
  if (!hasTeams && draft.oneIn(4)) // With a barrier, any schedules will do.
    return draft.add(draft.secondBody, "$second(i) = $first($total + 1 - i)");

  // Loops with the same static schedule and trip counts give a thread or team the same iterations.
  draft.waitsForFirst = false;
  draft.addClause(hasTeams ? "distribute" : "do",
                  concat(hasTeams ? "dist_schedule" : "schedule", "(static",
                         draft.pick({"", "", ", 1", ", 16", ", lag"}), ")"));
  draft.scratch({"k"});
  draft.add(draft.secondBody,
            draft.pick({"$second(i) = $first(i) + $value", "$second(i) = $first(i)\n $first(i) = 0",
                        "do $k = 1, lag\n $second(i) = $second(i) + $first(i)/$k\n end do"}));
  // If one loop must keep its schedule for another reason, the other must keep it too.
  if (draft.oneIn(3))
    addPrivateState(draft);
  if (hasTeams || draft.oneIn(2))
    return;
  // What a thread adds in one loop it takes off in the other, however the threads are timed.
  declareFirstPrivate(draft, "balance", 0);
  draft.output("unbalanced");
  addPiece(draft, "$balance = $balance + src(i)", Freedom::Call);
  draft.add(draft.secondBody, "$balance = $balance - src(i)");
  draft.add(draft.closing["parallel"], R"(
    !$omp atomic update
    $unbalanced(1) = ior($unbalanced(1), $balance))");
}

} // namespace ompjit::generator
