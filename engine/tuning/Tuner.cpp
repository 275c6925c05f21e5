#include "engine/tuning/Tuner.h"

namespace ompjit::engine {
namespace {

constexpr unsigned firstSamples = 3;
constexpr size_t mostTried = 24;
constexpr double hopeless = 2; ///< Times the time of the best.
/// Timing a GPU's kernel drains its stream, and a verdict is written to the cache. In seconds.
constexpr double priceOfDraining = 20e-6, priceOfWriting = 200e-6;

} // namespace

Tuner::Tuner(VariantStore &store, const Findings &findings, CompiledVariant &plain,
             Finding progress)
    : store(store), findings(findings), budget(store.budget), best(&plain),
      progress(std::move(progress)) {}

double Tuner::shortestLaunch(const devices::DeviceInfo &device) {
  return device.isHost() ? 100e-6 : 20e-6;
}

Variant Tuner::variantFor(const Tuning &tuning) const {
  Variant variant = best.load()->variant;
  variant.tuning = tuning;
  return variant;
}

Turn Tuner::search(const Grid &grid, bool mayBeReplaced) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock)
    return {best};
  if (!std::exchange(hasResumed, true))
    resume();
  if (samples < firstSamples)
    return {best, this};

  used += usual;
  if (!candidate)
    chooseCandidate(grid, mayBeReplaced);
  if (candidate && candidate->pending && candidate->pending->isDone())
    receiveCandidate(grid);
  if (!candidate || !candidate->contest)
    return {best};
  if (budget.affords(candidate->risk, used))
    return {candidate->contest->isChallengersTurn() ? candidate->variant : best.load(), this};
  // Saving up for its second chance would hold up all the others.
  if (candidate->contest->ratio() > hopeless)
    conclude(/*hasWon=*/false);
  return {best};
}

void Tuner::resume() {
  if (progress.best != Tuning()) {
    if (CompiledVariant *winner = store.find(variantFor(progress.best), "tuned in an earlier run"))
      best = winner;
    else // The cache has dropped it.
      progress = {progress.constants, progress.magnitude};
  }
  best.load()->isChosen = !progress.tried.empty();
  isSettled = progress.tried.size() >= mostTried;
}

/// A value that has lost once is not tried again beside other values, unless another loop has the
/// lanes now.
bool Tuner::hasTried(const Tuning &tuning, Tuning::Field field) const {
  return std::ranges::any_of(progress.tried, [&](const Tuning &earlier) {
    return earlier.*field == tuning.*field && earlier.loop == tuning.loop;
  });
}

double Tuner::riskOf(Tuning::Field field) const {
  // In launches of the best.
  constexpr double ofAnotherLoop = 4, ofDealing = 0.25;
  if (field == &Tuning::loop || field == &Tuning::reorder)
    return usual * ofAnotherLoop;
  return usual * (field == &Tuning::shares ? ofDealing : 1);
}

void Tuner::chooseCandidate(const Grid &grid, bool mayBeReplaced) {
  CompiledVariant &holder = *best;
  bool isAnyLeft = false;
  for (const Tuning &tuning : holder.alternatives) {
    Tuning::Field field = differenceOf(tuning, holder.variant.tuning);
    bool sharesCode = field == &Tuning::shares;
    if (hasTried(tuning, field) || (sharesCode && grid.teams == 1))
      continue;
    isAnyLeft = true;
    double risk = riskOf(field);
    double price =
        sharesCode ? 0 : Budget::priceOfCompiling(holder.effort, store.hasSpareProcessor(grid));
    // One compilation at a time, as each tells whether the next will have a processor to itself.
    if (used < Budget::usePerCost * (spent + price) || !budget.affords(price + risk, used) ||
        (!sharesCode && (mayBeReplaced || Background::isBusy())))
      continue;

    candidate.emplace(tuning, field, risk, price);
    budget.spend(price);
    if (sharesCode) {
      candidate->variant = store.withShares(holder, tuning.shares, "a candidate");
      candidate->contest.emplace(/*warmsUp=*/true);
    } else {
      candidate->pending = store.order(variantFor(tuning), "a candidate");
    }
    return;
  }
  isSettled = !isAnyLeft;
}

void Tuner::receiveCandidate(const Grid &grid) {
  std::unique_ptr<VariantStore::Pending> pending = std::move(candidate->pending);
  CompiledVariant *variant = pending->take();
  double price = Budget::priceOfCompiling(pending->processorSeconds, store.hasSpareProcessor(grid));
  budget.spend(price - candidate->paid);
  spent += price;
  if (!variant || variant->runsAs(*best))
    return conclude(/*hasWon=*/false);
  candidate->variant = variant;
  candidate->contest.emplace(/*warmsUp=*/candidate->field == &Tuning::streams);
}

void Tuner::record(const CompiledVariant &variant, uint64_t iterations, double seconds) {
  std::lock_guard lock(mutex);
  if (!store.info.isHost())
    budget.spend(priceOfDraining);
  if (samples < firstSamples) {
    usual = samples++ ? std::min(usual, seconds) : seconds;
    used = samples * usual;
    if (usual < shortestLaunch(store.info))
      isSettled = true;
    return;
  }
  // Another thread's launch may have taken this turn.
  if (!candidate || !candidate->contest || seconds <= 0 ||
      candidate->contest->isChallengersTurn() != (&variant == candidate->variant))
    return;

  if (&variant == candidate->variant) {
    double loss = std::max(seconds - usual, 0.0);
    budget.spend(loss);
    spent += loss;
    candidate->risk = std::max(candidate->risk, loss);
  } else {
    usual = seconds;
  }
  Contest::Verdict verdict =
      candidate->contest->record(seconds / static_cast<double>(std::max<uint64_t>(iterations, 1)));
  candidate->variant->relativeTime = candidate->contest->ratio();
  if (verdict != Contest::Open)
    conclude(verdict == Contest::Won);
}

void Tuner::conclude(bool hasWon) {
  if (hasWon) {
    best.exchange(candidate->variant)->isChosen = false;
    progress.best = candidate->tuning;
    usual *= std::min(candidate->contest->ratio(), 1.0);
  }
  best.load()->isChosen = true;
  progress.tried.push_back(candidate->tuning);
  findings.write(progress);
  budget.spend(priceOfWriting);
  candidate.reset();
  isSettled = progress.tried.size() >= mostTried;
}

} // namespace ompjit::engine
