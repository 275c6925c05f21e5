#include "tests/property/Writer.h"

#include <utility>

namespace ompjit::nests {
namespace {

const char *mnemonic(Operation operation) {
  constexpr const char *names[] = {"addi", "subi", "muli", "xori", "maxsi", "divsi", "remui"};
  return names[int(operation)];
}

uint64_t evaluate(Operation operation, uint64_t a, uint64_t b) {
  switch (operation) {
  case Operation::Add:
    return a + b;
  case Operation::Sub:
    return a - b;
  case Operation::Mul:
    return a * b;
  case Operation::Xor:
    return a ^ b;
  case Operation::Max:
    return std::max(int64_t(a), int64_t(b));
  case Operation::Div:
    return int64_t(a) / int64_t(b);
  case Operation::Rem:
    return a % b;
  }
  return 0;
}

} // namespace

Value Writer::declare(const char *type) {
  values.push_back(0);
  return {values.size() - 1, type};
}

void Writer::line(const std::string &line) { text += std::string(2 * depth, ' ') + line + "\n"; }

Value Writer::constant(int64_t value, const char *type) {
  Value result = declare(type);
  line(concat(result.name(), " = arith.constant ", value, " : ", type));
  values[result.index] = value;
  return result;
}

Value Writer::apply(Operation operation, Value a, Value b) {
  Value result = declare(a.type);
  line(concat(result.name(), " = arith.", mnemonic(operation), " ", a.name(), ", ", b.typed()));
  actions.emplace_back(
      [=, this] { values[result.index] = evaluate(operation, values[a.index], values[b.index]); });
  return result;
}

Value Writer::alias(Value value, const char *type) {
  Value result = declare(type);
  actions.emplace_back([=, this] { values[result.index] = values[value.index]; });
  return result;
}

Value Writer::convert(Value value, const char *type) {
  if (std::string_view(type) == value.type)
    return value;
  Value result = alias(value, type);
  line(concat(result.name(),
              std::string_view(type) == "i64" ? " = arith.extsi " : " = arith.trunci ",
              value.typed(), " to ", type));
  return result;
}

Value Writer::isZero(Value value) {
  Value zero = constant(0), result = declare("i1");
  line(concat(result.name(), " = arith.cmpi eq, ", value.name(), ", ", zero.typed()));
  actions.emplace_back([=, this] { values[result.index] = values[value.index] == 0; });
  return result;
}

Value Writer::privateCopy(int64_t count) {
  Value result = declare(pointerType);
  values[result.index] = uintptr_t(arrays.emplace_back(count).data());
  return result;
}

Value Writer::allocate(int64_t count) {
  Value size = constant(count), result = privateCopy(count);
  line(concat(result.name(), " = llvm.alloca ", size.name(), " x i64 : (i64) -> !llvm.ptr"));
  return result;
}

Value Writer::element(Value array, Value index) {
  Value result = declare(pointerType);
  line(concat(result.name(), " = llvm.getelementptr ", array.name(), "[", index.name(),
              "] : (!llvm.ptr, i64) -> !llvm.ptr, i64"));
  actions.emplace_back(
      [=, this] { values[result.index] = values[array.index] + 8 * values[index.index]; });
  return result;
}

Value Writer::load(Value address) {
  Value result = declare("i64");
  line(concat(result.name(), " = llvm.load ", address.typed(), " -> i64"));
  actions.emplace_back([=, this] { values[result.index] = *pointer(address); });
  return result;
}

void Writer::store(Value value, Value address) {
  line(concat("llvm.store ", value.name(), ", ", address.name(), " : i64, !llvm.ptr"));
  actions.emplace_back([=, this] { *pointer(address) = values[value.index]; });
}

void Writer::atomicUpdate(Operation operation, Value address, Value operand) {
  region(
      "omp.atomic.update " + address.typed(),
      [&] {
        Value old = declare("i64");
        actions.emplace_back([=, this] { values[old.index] = *pointer(address); });
        line(concat("^bb0(", old.typed(), "):"));
        Value updated = apply(operation, old, operand);
        line(concat("omp.yield(", updated.typed(), ")"));
        actions.emplace_back([=, this] { *pointer(address) = values[updated.index]; });
      },
      "");
}

void Writer::region(const std::string &head, const Body &body, const char *terminator,
                    const char *tail) {
  line(head + " {");
  ++depth;
  body();
  if (*terminator)
    line(terminator);
  --depth;
  line(concat("}", tail));
}

Writer::Actions Writer::capture(const Body &body) {
  Actions outer = std::exchange(actions, {});
  body();
  return std::exchange(actions, std::move(outer));
}

void Writer::perform(const Actions &actions) {
  for (const auto &action : actions)
    action();
}

void Writer::repeat(Value count, const std::function<void(Value)> &body) {
  Value zero = constant(0), one = constant(1), index = declare("i64");
  std::string head = concat("scf.for ", index.name(), " = ", zero.name(), " to ", count.name(),
                            " step ", one.typed());
  Actions inner = capture([&] { region(head, [&] { body(index); }, ""); });
  actions.emplace_back([=, this] {
    for (values[index.index] = 0; values[index.index] < values[count.index]; ++values[index.index])
      perform(inner);
  });
}

void Writer::branch(Value condition, const Body &then, const Body &otherwise) {
  Actions first = capture([&] { region("scf.if " + condition.name(), then, ""); });
  Actions second = capture([&] { region("else", otherwise, ""); });
  actions.emplace_back([=, this] { perform(values[condition.index] ? first : second); });
}

void Writer::loopNest(const std::vector<Range> &ranges, bool inclusive,
                      const std::function<void(const std::vector<Value> &)> &body) {
  std::vector<Value> counters;
  counters.reserve(ranges.size());
  for (const Range &range : ranges)
    counters.push_back(declare(range.lower.type));
  auto names = [&](Value Range::*part) {
    return list(ranges, [&](const Range &range) { return (range.*part).name(); });
  };
  std::string head =
      concat("omp.loop_nest (", list(counters, &Value::name), ") : ", counters[0].type, " = (",
             names(&Range::lower), ") to (", names(&Range::upper), ")",
             inclusive ? " inclusive" : "", " step (", names(&Range::step), ")",
             ranges.size() > 1 ? concat(" collapse(", ranges.size(), ")") : "");
  Actions inner = capture([&] { region(head, [&] { body(counters); }, "omp.yield"); });

  for (size_t d = ranges.size(); d-- > 0;)
    inner = {[=, this, range = ranges[d], counter = counters[d]] {
      auto step = int64_t(values[range.step.index]), upper = int64_t(values[range.upper.index]);
      for (auto i = int64_t(values[range.lower.index]);
           (inclusive && i == upper) || (step > 0 ? i < upper : i > upper); i += step) {
        values[counter.index] = i;
        perform(inner);
      }
    }};
  actions.push_back(inner.front());
}

void Writer::call(const std::vector<Value> &arguments, const Body &body) {
  std::string name = concat("@function", functionCount++);
  line(concat("func.call ", name, "(", list(arguments, &Value::name), ") : (",
              list(arguments, &Value::type), ") -> ()"));
  std::string caller = std::exchange(text, {});
  unsigned callerDepth = std::exchange(depth, 0);
  region(concat("func.func private ", name, "(", list(arguments, &Value::typed),
                ") attributes {omp.declare_target = #omp.declaretarget<device_type = (any), "
                "capture_clause = (to)>}"),
         body, "return");
  functions += std::exchange(text, std::move(caller));
  depth = callerDepth;
}

void Writer::run(Value argument, uint64_t *memory) {
  values[argument.index] = uintptr_t(memory);
  perform(actions);
}

} // namespace ompjit::nests
