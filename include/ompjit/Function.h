// Handles of compiled functions. A handle keeps its module loaded, and any thread may call it.
#pragma once

#include "ompjit/detail/Passing.h"

#include <future>

namespace ompjit {

class Module;

template <typename Signature>
class Function;

/// A function whose signature was checked when it was looked up.
template <typename R, typename... Parameters>
class Function<R(Parameters...)> {
public:
  /// Returns when the function and all its kernels have ended.
  Result<R> operator()(Parameters... arguments) const {
    return call(detail::Passing<Parameters>{arguments}...);
  }

  /// Calls it on the engine's own thread, after the engine's earlier asynchronous calls. The
  /// memory behind the arguments must last until the future is ready.
  std::future<Result<R>> async(Parameters... arguments) const {
    auto promise = std::make_shared<std::promise<Result<R>>>();
    std::future<Result<R>> future = promise->get_future();
    detail::enqueue(*callee,
                    [self = *this, promise, held = std::tuple<Parameters...>(arguments...)] {
                      promise->set_value(std::apply(self, held));
                    });
    return future;
  }

private:
  friend class AnyFunction;
  explicit Function(std::shared_ptr<const engine::Callee> callee) : callee(std::move(callee)) {}

  static constexpr std::array<detail::PassedType, sizeof...(Parameters)> parameterTypes{
      detail::Passing<Parameters>::type...};
  static constexpr auto resultTypes = detail::Returning<R>::types;

  Result<R> call(const detail::Passing<Parameters> &...held) const {
    std::array<detail::Argument, sizeof...(Parameters)> arguments{held.argument()...};
    uint64_t words[detail::maxResultWords];
    if constexpr (std::is_void_v<R>) {
      return detail::invoke(*callee, parameterTypes.data(), arguments.data(), words);
    } else {
      Status status = detail::invoke(*callee, parameterTypes.data(), arguments.data(), words);
      if (!status)
        return std::move(status.error());
      return detail::Returning<R>::take(*callee, words);
    }
  }

  std::shared_ptr<const engine::Callee> callee;
};

/// A function whose arguments are checked at each call.
class AnyFunction {
public:
  OMPJIT_API const Export &signature() const;
  OMPJIT_API Module module() const;

  /// Scalars are arrays of no dimensions, among the arguments and the results.
  OMPJIT_API Result<std::vector<Array>> operator()(std::span<const Array> arguments) const;

  template <typename Signature>
  Result<Function<Signature>> as() const {
    using Typed = Function<Signature>;
    Status status = detail::checkSignature(*callee, Typed::parameterTypes, Typed::resultTypes);
    if (!status)
      return std::move(status.error());
    return Typed(callee);
  }

private:
  friend class Module;
  explicit AnyFunction(std::shared_ptr<const engine::Callee> callee) : callee(std::move(callee)) {}

  std::shared_ptr<const engine::Callee> callee;
};

} // namespace ompjit
