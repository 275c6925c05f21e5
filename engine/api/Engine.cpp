#include "ompjit/Engine.h"

#include "engine/ModuleState.h"
#include "engine/api/Describe.h"
#include "engine/link/Callback.h"
#include "support/Try.h"

namespace ompjit {

Result<Engine> Engine::create(EngineOptions options) {
  auto state = std::make_shared<engine::EngineState>(std::move(options));
  OMPJIT_TRY(state->start());
  return Engine(std::move(state));
}

Result<Module> Engine::load(std::span<const Source> sources) const {
  OMPJIT_ASSIGN(module, engine::ModuleState::load(state, sources));
  return Module(std::move(module));
}

Result<Module> Engine::loadFiles(std::span<const std::string> paths) const {
  OMPJIT_ASSIGN(sources, readSources(paths));
  return load(sources);
}

void Engine::define(std::string symbol, void *address) const {
  state->symbols.define(std::move(symbol), address);
}

Status Engine::defineClosure(std::string symbol, void *invoker,
                             std::shared_ptr<void> closure) const {
  OMPJIT_ASSIGN(callback, engine::makeCallback(invoker, std::move(closure)));
  state->symbols.define(std::move(symbol), callback.get(), callback);
  return {};
}

void *Engine::enteredClosure() { return engine::enteredClosure; }

DeviceDescription Engine::device() const {
  return engine::describe(state->runtime().defaultDevice().info());
}

void Engine::setGrid(unsigned teams, unsigned threads) const {
  state->runtime().setGrid(teams, threads);
}

Statistics Engine::statistics() const {
  Statistics statistics = state->runtime().statistics();
  statistics.kernelsCompiled = state->compiler.kernelsCompiled;
  statistics.cacheHits = state->compiler.cacheHits;
  return statistics;
}

Report Engine::report() const { return state->runtime().report(); }

} // namespace ompjit
