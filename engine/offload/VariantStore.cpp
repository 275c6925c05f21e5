#include "engine/offload/VariantStore.h"

#include "engine/offload/Estimates.h"
#include "support/Try.h"

namespace ompjit::engine {
namespace {

double secondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// `sim` is to do the same in every run, and libomptarget would make a loading thread libomp's.
bool loadsOnAnyThread(const devices::DeviceInfo &device) {
  return device.target.kind != TargetKind::Sim && !device.name.starts_with("omptarget");
}

} // namespace

VariantStore::Pending::Pending(VariantStore &store, Variant wanted, std::string reason)
    : store(store), variant(std::move(wanted)), reason(std::move(reason)) {
  // A GPU's driver may take longer over an image than the compiler did.
  if (store.hasBackground)
    order = store.options.compiler->order(store.requestFor(variant), [this](const Image &image) {
      loaded = this->store.device.load(image);
    });
}

CompiledVariant *VariantStore::Pending::take() {
  if (!order) {
    Clock::time_point start = Clock::now();
    Result<CompiledVariant *> compiled = store.build(variant, std::move(reason));
    processorSeconds = secondsSince(start);
    return compiled ? *compiled : nullptr;
  }
  Result<KernelCompiler::Built> built = store.options.compiler->take(*order);
  processorSeconds = order->job.processorSeconds();
  if (!built || !loaded)
    return nullptr;
  if (!built->wasCached)
    store.budget.noteCompilation(order->job.seconds(), processorSeconds);
  return store.add(variant, std::move(reason), *built, std::move(*loaded), built->seconds);
}

VariantStore::VariantStore(const Kernel &kernel, DeviceSlot &device, DeviceTable &table)
    : kernel(kernel), info(*device.info), options(table.options), budget(table.budget),
      hasBackground(options.compiler->hasBackground() && loadsOnAnyThread(info)),
      device(*device.device) {}

KernelCompiler::Request VariantStore::requestFor(Variant variant) const {
  variant.tuning.shares.reset(); // Only the launch heeds it.
  return {kernel, info.target, std::move(variant)};
}

bool VariantStore::hasSpareProcessor(const Grid &grid) const {
  uint64_t busy = info.isHost()
                      ? std::min<uint64_t>(uint64_t{grid.teams} * grid.threads, info.computeUnits)
                      : 1;
  return hasBackground && busy < Background::processors() && !budget.isCrowded();
}

CompiledVariant *VariantStore::find(const Variant &variant, std::string reason) {
  Clock::time_point start = Clock::now();
  std::optional<KernelCompiler::Built> built = options.compiler->find(requestFor(variant));
  if (!built)
    return nullptr;
  Result<CompiledVariant *> compiled = load(variant, std::move(reason), *built, start);
  return compiled ? *compiled : nullptr;
}

Result<CompiledVariant *> VariantStore::build(const Variant &variant, std::string reason) {
  Clock::time_point start = Clock::now();
  OMPJIT_ASSIGN(built, options.compiler->compile(requestFor(variant)));
  return load(variant, std::move(reason), built, start);
}

Result<CompiledVariant *> VariantStore::load(const Variant &variant, std::string reason,
                                             const KernelCompiler::Built &built,
                                             Clock::time_point start) {
  OMPJIT_ASSIGN(loaded, device.load(built.image));
  return add(variant, std::move(reason), built, std::move(loaded),
             std::max(built.seconds, secondsSince(start)));
}

CompiledVariant *VariantStore::add(const Variant &variant, std::string reason,
                                   const KernelCompiler::Built &built,
                                   std::unique_ptr<devices::LoadedKernel> loaded, double seconds) {
  const Image &image = built.image;
  return keep(std::unique_ptr<CompiledVariant>(
                  new CompiledVariant{.variant = variant,
                                      .reason = std::move(reason),
                                      .kernel = std::move(loaded),
                                      .callsHost = image.callsHost,
                                      .tuning = image.tuning,
                                      .alternatives = image.alternatives,
                                      .codeHash = std::hash<std::string>()(image.bytes),
                                      .effort = compileSecondsFor(image),
                                      .compileSeconds = seconds,
                                      .wasCached = built.wasCached}),
              variant.tuning.shares);
}

CompiledVariant *VariantStore::withShares(const CompiledVariant &model, Tuning::Value shares,
                                          std::string reason) {
  return keep(
      std::unique_ptr<CompiledVariant>(new CompiledVariant{.variant = model.variant,
                                                           .reason = std::move(reason),
                                                           .kernel = model.kernel,
                                                           .callsHost = model.callsHost,
                                                           .tuning = model.tuning,
                                                           .alternatives = model.alternatives,
                                                           .codeHash = model.codeHash,
                                                           .effort = model.effort}),
      shares);
}

/// An image knows nothing of its `shares`, but offers some if it may have them. That offer is taken
/// only once.
CompiledVariant *VariantStore::keep(std::unique_ptr<CompiledVariant> compiled,
                                    Tuning::Value shares) {
  compiled->variant.tuning.shares = shares;
  if (shares &&
      std::erase_if(compiled->alternatives, [](const Tuning &offer) { return offer.shares; })) {
    compiled->tuning.shares = shares;
    for (Tuning &alternative : compiled->alternatives)
      alternative.shares = shares;
  }
  std::lock_guard lock(mutex);
  return variants.emplace_back(std::move(compiled)).get();
}

uint64_t VariantStore::launches() const {
  std::lock_guard lock(mutex);
  uint64_t total = 0;
  for (const auto &variant : variants)
    total += variant->launches;
  return total;
}

std::vector<VariantReport> VariantStore::describe() const {
  std::vector<VariantReport> reports;
  std::lock_guard lock(mutex);
  reports.reserve(variants.size());
  for (const auto &variant : variants)
    reports.push_back({.reason = variant->reason,
                       .launches = variant->launches,
                       .seconds = static_cast<double>(variant->nanoseconds) * 1e-9,
                       .compileSeconds = variant->compileSeconds,
                       .teams = variant->teams,
                       .threads = variant->threads,
                       .registers = variant->kernel->registers,
                       .teamMemory = variant->kernel->teamMemory,
                       .lanes = variant->kernel->lanes,
                       .tuning = engine::describe(variant->tuning),
                       .relativeTime = variant->relativeTime,
                       .isChosen = variant->isChosen});
  return reports;
}

} // namespace ompjit::engine
