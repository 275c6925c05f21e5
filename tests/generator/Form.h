// The ways to spell a loop's constructs.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ompjit::generator {

/// One `!$omp` line, without its clauses.
struct Directive {
  bool has(std::string_view construct) const;
  /// Whether it applies to a loop, and not to a block.
  bool isLoop() const { return has("distribute") || has("do") || has("simd") || has("loop"); }

  std::string name;
};

/// Directives that nest, from the outside in.
struct Form {
  bool has(std::string_view construct) const;
  /// Whether `construct` ends a directive on a block, so that other code can precede the loop.
  bool opens(std::string_view construct) const;
  /// Whether a thread runs one iteration after another. Only then can it keep state or use atomics.
  bool hasPlainThreads() const { return !has("simd") && !has("loop"); }
  /// Whether teams or threads share the iterations.
  bool isShared() const { return has("teams") || has("parallel"); }

  std::vector<Directive> outer; ///< Around the nest, and on its outermost loop.
  Directive inner;              ///< On the inner loop of two; it may have no name.
};

inline bool isWorksharing(const Form &form) { return form.hasPlainThreads() && form.isShared(); }
inline bool isSerial(const Form &form) { return form.hasPlainThreads() && !form.isShared(); }

/// The usual forms. The commonest are listed more than once.
std::span<const Form> allForms();

} // namespace ompjit::generator
