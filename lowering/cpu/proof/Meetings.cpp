#include "lowering/cpu/proof/Meetings.h"

#include "lowering/devicelib/Dependence.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include <bit>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

constexpr int64_t unbounded = device::Meeting::unbounded;

enum Word { Low, High, FirstStep, SecondStep, LastIteration, TermCount, FirstTerm };
static_assert(offsetof(device::Meeting, terms) == FirstTerm * sizeof(int64_t));

bool isCount(size_t word) {
  return word == LastIteration || (word >= FirstTerm && (word - FirstTerm) % 2);
}

std::optional<int64_t> constantOf(const SCEV *value) {
  const auto *constant = dyn_cast<SCEVConstant>(value);
  return constant ? constant->getAPInt().trySExtValue() : std::nullopt;
}

/// Takes 64-bit sums apart into what stays the same throughout a loop, and terms.
class Splitter {
public:
  Splitter(const Loop &loop, ScalarEvolution &evolution)
      : loop(loop), evolution(evolution), word(Type::getInt64Ty(loop.getHeader()->getContext())) {}

  const SCEV *number(int64_t value) const { return evolution.getConstant(word, value, true); }

  /// With `findsStep`, the loop's own counter makes the step, and not a term.
  Reference split(const SCEV *sum, bool findsStep) const {
    Reference parts{number(0), number(0)};
    add(sum, number(1), findsStep, parts);
    return parts;
  }

  /// The highest iteration of `counted`, which need not be invariant.
  const SCEV *lastIterationOf(const Loop &counted) const {
    const SCEV *last = evolution.getSymbolicMaxBackedgeTakenCount(&counted);
    if (isa<SCEVCouldNotCompute>(last) || last->getType()->getIntegerBitWidth() > 64)
      return number(unbounded);
    // Any other count is negative only where the loop is not entered.
    last = evolution.getNoopOrZeroExtend(last, word);
    return uint64_t(constantOf(last).value_or(0)) < unbounded ? last : number(unbounded);
  }

  /// An invariant that a count never exceeds.
  const SCEV *boundOf(const SCEV *count) const {
    if (evolution.isLoopInvariant(count, &loop))
      return count;
    Reference parts = split(count, /*findsStep=*/false);
    const SCEV *bound = parts.start;
    for (auto [factor, most] : parts.terms) {
      // Small factors keep the sum from overflowing.
      constexpr int64_t largestFactor = 1 << 16;
      std::optional<int64_t> scale = constantOf(factor);
      if (!scale || std::abs(*scale) > largestFactor || most == number(unbounded))
        return number(unbounded);
      if (*scale > 0)
        bound = evolution.getAddExpr(
            bound, evolution.getMulExpr(factor, evolution.getSMinExpr(
                                                    evolution.getSMaxExpr(boundOf(most), number(0)),
                                                    number(unbounded))));
    }
    return bound;
  }

private:
  void add(const SCEV *part, const SCEV *factor, bool findsStep, Reference &parts) const {
    auto addScaled = [&](const SCEV *&sum, const SCEV *value) {
      sum = evolution.getAddExpr(sum, evolution.getMulExpr(factor, value));
    };
    if (evolution.isLoopInvariant(part, &loop))
      return addScaled(parts.start, part);
    if (isa<SCEVAddExpr>(part)) {
      for (const SCEV *operand : part->operands())
        add(operand, factor, findsStep, parts);
      return;
    }
    if (const auto *series = dyn_cast<SCEVAddRecExpr>(part);
        series && series->isAffine() && loop.contains(series->getLoop()) &&
        evolution.isLoopInvariant(series->getOperand(1), &loop)) {
      if (findsStep && series->getLoop() == &loop)
        addScaled(parts.step, series->getOperand(1));
      else
        parts.terms.push_back({evolution.getMulExpr(factor, series->getOperand(1)),
                               lastIterationOf(*series->getLoop())});
      return add(series->getStart(), factor, findsStep, parts);
    }
    if (isa<SCEVMulExpr>(part)) {
      SmallVector<const SCEV *> changing;
      for (const SCEV *operand : part->operands())
        if (evolution.isLoopInvariant(operand, &loop))
          factor = evolution.getMulExpr(factor, operand);
        else
          changing.push_back(operand);
      if (changing.size() == 1)
        return add(changing.front(), factor, findsStep, parts);
      part = evolution.getMulExpr(changing);
    }
    // Of anything else only its range is known. That of a whole integer type is no use.
    constexpr int64_t widest = 1 << 24;
    ConstantRange range = evolution.getSignedRange(part);
    bool isSmall = !range.isEmptySet() && range.getSignedMin().sgt(-widest) &&
                   range.getSignedMax().slt(widest);
    if (isSmall)
      addScaled(parts.start, evolution.getConstant(range.getSignedMin()));
    parts.terms.push_back(
        {factor, isSmall ? evolution.getConstant(range.getSignedMax() - range.getSignedMin())
                         : number(unbounded)});
  }

  const Loop &loop;
  ScalarEvolution &evolution;
  Type *word;
};

/// False too if `valueOf` does not give all the words.
bool neverMeet(const Meeting &meeting, function_ref<std::optional<int64_t>(size_t)> valueOf) {
  std::array<int64_t, sizeof(device::Meeting) / sizeof(int64_t)> words{};
  for (size_t word : seq(meeting.size())) {
    std::optional<int64_t> value = valueOf(word);
    if (!value)
      return false;
    words[word] = *value;
  }
  return device::neverMeet(std::bit_cast<device::Meeting>(words));
}

/// A larger count only adds meetings.
bool isSure(const Meeting &meeting, ScalarEvolution &evolution) {
  return neverMeet(meeting, [&](size_t word) {
    return isCount(word) ? evolution.getSignedRangeMax(meeting[word]).trySExtValue()
                         : constantOf(meeting[word]);
  });
}

/// A product as its constant factor and the others.
std::pair<int64_t, ArrayRef<const SCEV *>> factorsOf(const SCEV *const &product) {
  if (!isa<SCEVMulExpr>(product))
    return {1, product};
  std::optional<int64_t> constant = constantOf(product->operands().front());
  return {constant.value_or(1), product->operands().drop_front(constant.has_value())};
}

/// Tries the test on the kindest values that the unknowns are likely to have: short loops, and
/// strides and distances that are far larger than the loop's step. That tells a(i, j - 1) along `j`
/// from the same along `i`. A wrong guess costs only speed.
bool isLikely(const Meeting &meeting) {
  constexpr int64_t fewIterations = 7, wideStep = 1 << 12, farApart = int64_t{1} << 36;
  const SCEV *step = meeting[FirstStep];
  auto [stepScale, stepUnknowns] = factorsOf(step);
  return neverMeet(meeting, [&](size_t word) {
    const SCEV *sum = meeting[word];
    if (isCount(word))
      return constantOf(sum).value_or(fewIterations);
    uint64_t value = 0;
    int64_t direction = 0; // Of a part that has nothing to do with the step.
    for (const SCEV *const &part : isa<SCEVAddExpr>(sum) && sum != step ? sum->operands() : sum)
      if (std::optional<int64_t> constant = constantOf(part))
        value += *constant;
      else if (auto [scale, unknowns] = factorsOf(part); unknowns == stepUnknowns)
        value += uint64_t(scale) * wideStep;
      else
        direction = scale < 0 ? -1 : 1;
    // A term whose stride is unknown may as well be an earlier subscript.
    bool isEarlier =
        word >= FirstTerm && !constantOf(step) && constantOf(meeting[word + 1]) != unbounded;
    return int64_t(value + direction * (isEarlier ? 1 : farApart));
  });
}

} // namespace

void Conditions::add(const Conditions &others) {
  if (others.before && (!before || before->contains(others.before)))
    before = others.before;
  for (const Meeting &meeting : others.meetings)
    if (!is_contained(meetings, meeting))
      meetings.push_back(meeting);
  comparesArrays |= others.comparesArrays;
}

Reference Meetings::describe(const SCEV *address, int64_t bytes) const {
  Splitter splitter(loop, evolution);
  Reference reference = splitter.split(
      evolution.getPtrToIntExpr(address, splitter.number(0)->getType()), /*findsStep=*/true);
  reference.bytes = bytes;
  return reference;
}

bool Meetings::merge(Reference &one, const Reference &other) const {
  std::optional<APInt> distance = one.step == other.step && one.terms == other.terms
                                      ? evolution.computeConstantDifference(other.start, one.start)
                                      : std::nullopt;
  if (!distance || distance->abs().uge(unbounded))
    return false;
  int64_t offset = distance->getSExtValue();
  one.bytes = std::max(one.bytes, offset + other.bytes) - std::min<int64_t>(offset, 0);
  one.start = offset < 0 ? other.start : one.start;
  return true;
}

/// Holds for every run of the loop during one of `around`.
std::optional<Meeting> Meetings::meetingOf(const Reference &first, const Reference &second,
                                           const Loop &around) const {
  Splitter splitter(around, evolution);
  Reference distance =
      splitter.split(evolution.getMinusSCEV(second.start, first.start), /*findsStep=*/false);
  for (auto [factor, most] : first.terms)
    distance.terms.push_back({evolution.getNegativeSCEV(factor), most});
  append_range(distance.terms, second.terms);
  if (distance.terms.size() > device::Meeting::mostTerms)
    return std::nullopt;

  Meeting meeting{evolution.getAddExpr(distance.start, splitter.number(1 - first.bytes)),
                  evolution.getAddExpr(distance.start, splitter.number(second.bytes - 1)),
                  first.step,
                  second.step,
                  splitter.boundOf(splitter.lastIterationOf(loop)),
                  splitter.number(int64_t(distance.terms.size()))};
  for (auto [factor, most] : distance.terms)
    meeting.append({factor, splitter.boundOf(most)});
  return meeting;
}

bool Meetings::areApart(const Reference &first, const Reference &second, bool isOneArray,
                        Conditions *conditions, const Loop &outermost) const {
  // An outer loop's counter may turn an unknown distance into terms whose factors are known.
  SmallVector<std::pair<Loop *, Meeting>, 4> levels;
  for (Loop *around = &loop; around && (isOneArray || conditions); around = around->getParentLoop())
    if (std::optional<Meeting> meeting = meetingOf(first, second, *around)) {
      if (isSure(*meeting, evolution))
        return true;
      if (outermost.contains(around))
        levels.emplace_back(around, std::move(*meeting));
    }
  if (!conditions || (isOneArray && first.step != second.step))
    return false;

  SCEVExpander expander(evolution, "check");
  for (auto &[around, meeting] : reverse(levels)) {
    auto isKnownBefore = [&](const SCEV *word) {
      return evolution.isLoopInvariant(word, around) &&
             expander.isSafeToExpandAt(word, around->getLoopPreheader()->getTerminator());
    };
    // Separate arrays are told apart by the ranges that the loop reaches.
    bool reachesAnywhere = any_of(seq(meeting.size()), [&](size_t word) {
      return isCount(word) && constantOf(meeting[word]) == unbounded;
    });
    if (around->isLoopSimplifyForm() && (isOneArray || !reachesAnywhere) &&
        all_of(meeting, isKnownBefore) && isLikely(meeting)) {
      conditions->add({around, {std::move(meeting)}, !isOneArray});
      return true;
    }
  }
  return false;
}

} // namespace ompjit::lowering::cpu
