#include "ompjit/Module.h"

#include "engine/ModuleState.h"
#include "engine/call/Callee.h"
#include "support/Try.h"

namespace ompjit {

using engine::Callee;
using Specialisation = engine::OffloadProgram::Specialisation;

std::span<const Export> Module::functions() const { return state->program().exports; }

std::vector<std::string> Module::fortranModules() const {
  std::vector<std::string> names;
  for (const auto &[file, bytes] : state->moduleFiles())
    names.push_back(engine::Path(file).stem());
  return names;
}

Result<AnyFunction> Module::find(std::string_view name) const {
  OMPJIT_ASSIGN(function, state->find(name));
  return AnyFunction(std::make_shared<Callee>(state, *function));
}

Result<int> Module::run(std::span<const std::string> arguments) const {
  return state->runMain(arguments);
}

Status Module::pin(std::string_view name) const {
  return state->offload().setSpecialisation(name, Specialisation::Pinned);
}

Status Module::exempt(std::string_view name) const {
  return state->offload().setSpecialisation(name, Specialisation::Exempt);
}

const Export &AnyFunction::signature() const { return callee->signature; }

Module AnyFunction::module() const { return Module(callee->module); }

Result<std::vector<Array>> AnyFunction::operator()(std::span<const Array> arrays) const {
  std::vector<detail::PassedType> types;
  std::vector<detail::Argument> arguments;
  for (const Array &array : arrays) {
    if (array.sizes.size() != array.strides.size())
      return makeError(ErrorKind::Input, "an array must have one stride for each size");
    types.push_back(
        {detail::PassedType::Kind::Array, array.element, static_cast<int>(array.sizes.size())});
    arguments.push_back({array.data, array.sizes.data(), array.strides.data()});
  }
  OMPJIT_TRY(callee->checkParameters(types));
  uint64_t words[detail::maxResultWords];
  OMPJIT_TRY(callee->invoke(types.data(), arguments.data(), words));
  return callee->takeResults(words);
}

namespace detail {

Status checkSignature(const Callee &callee, std::span<const PassedType> parameters,
                      std::span<const PassedType> results) {
  OMPJIT_TRY(callee.checkParameters(parameters));
  return callee.checkResults(results);
}

Status invoke(const Callee &callee, const PassedType *types, const Argument *arguments,
              uint64_t *resultWords) {
  return callee.invoke(types, arguments, resultWords);
}

std::vector<Array> takeResults(const Callee &callee, const uint64_t *resultWords) {
  return callee.takeResults(resultWords);
}

void enqueue(const Callee &callee, std::function<void()> job) {
  callee.module->engine->asyncCalls.push(std::move(job));
}

} // namespace detail
} // namespace ompjit
