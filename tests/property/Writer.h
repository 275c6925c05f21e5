// Writes MLIR text and, in step with it, a model that runs the same program serially.
#pragma once

#include "support/Try.h"

#include <cstdint>
#include <deque>
#include <functional>

namespace ompjit::nests {

/// An SSA value. In the model every value is 64 bits, and a pointer is a real one.
struct Value {
  size_t index = 0;
  const char *type = "i64";

  std::string name() const { return concat("%v", index); }
  std::string typed() const { return concat(name(), " : ", type); }
};

constexpr const char *pointerType = "!llvm.ptr";

enum class Operation { Add, Sub, Mul, Xor, Max, Div, Rem };

struct Range {
  Value lower, upper, step;
};

/// OpenMP's constructs are only text to the model: it runs their regions once, in order.
class Writer {
public:
  using Body = std::function<void()>;

  Value constant(int64_t value, const char *type = "i64");
  Value apply(Operation operation, Value a, Value b);
  Value apply(Operation operation, Value a, int64_t b) {
    return apply(operation, a, constant(b, a.type));
  }
  /// Between i32 and i64, keeping the sign.
  Value convert(Value value, const char *type);
  Value isZero(Value value);

  /// An array of i64 on the stack.
  Value allocate(int64_t count);
  Value element(Value array, Value index);
  Value load(Value address);
  void store(Value value, Value address);
  void atomicUpdate(Operation operation, Value address, Value operand);

  /// A value that the caller defines as a block argument, and that equals `value` in the model.
  Value alias(Value value) { return alias(value, value.type); }
  Value alias(Value value, const char *type);
  /// A block argument that points to new memory in the model.
  Value privateCopy(int64_t count);

  void line(const std::string &text);
  /// `head { body terminator } tail`
  void region(const std::string &head, const Body &body, const char *terminator = "omp.terminator",
              const char *tail = "");
  void repeat(Value count, const std::function<void(Value)> &body);
  void branch(Value condition, const Body &then, const Body &otherwise);
  void loopNest(const std::vector<Range> &ranges, bool inclusive,
                const std::function<void(const std::vector<Value> &)> &body);
  /// Calls a new device function, in which `arguments` have the same names as here.
  void call(const std::vector<Value> &arguments, const Body &body);

  /// Runs the model of all that has been written, with `argument` pointing to `memory`.
  void run(Value argument, uint64_t *memory);
  Value declare(const char *type);

  std::string text, functions;

private:
  using Actions = std::vector<std::function<void()>>;

  Actions capture(const Body &body);
  static void perform(const Actions &actions);
  uint64_t *pointer(Value address) { return reinterpret_cast<uint64_t *>(values[address.index]); }

  Actions actions;
  std::vector<uint64_t> values;
  std::deque<std::vector<uint64_t>> arrays;
  unsigned depth = 1, functionCount = 0;
};

/// The values' `part`s, with commas between them.
template <typename Items, typename Part>
std::string list(const Items &items, Part part) {
  std::string text;
  for (const auto &item : items)
    text += concat(text.empty() ? "" : ", ", std::invoke(part, item));
  return text;
}

} // namespace ompjit::nests
