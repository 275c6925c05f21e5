// The generator tracks what the code at hand may do to each variable. Entering a construct deals
// the variables new roles, and writes the clauses that those need. Results go to "records": cells
// of a mapped array, one for each iteration of the enclosing loops.
#include "tests/property/Nests.h"

#include "tests/property/Writer.h"

#include <algorithm>
#include <random>

namespace ompjit::nests {
namespace {

using enum Operation;

enum class Role {
  Own,      ///< Free to read and write. In a parallel region's own code: by the team as a whole.
  Read,     ///< Only read.
  Reduce,   ///< A thread's own partial result, only combined by its operation.
  Pending,  ///< Shared, until the loop of a composite construct reduces it.
  Atomic,   ///< Only combined, atomically.
  Critical, ///< Only combined, in a critical section.
  Scratch,  ///< A thread's own, with a value only once the next iteration has set it.
  Ordered,  ///< Updated once an iteration, in an ordered region.
  Spread,   ///< An array of which each iteration owns one element.
};

struct Variable {
  Value address;
  int64_t count = 1;
  Role role = Role::Own;
  Operation operation = Add;
};

struct Scope {
  Value cells;
  Value id; ///< Tells the iterations of the enclosing loops apart; less than `ids`.
  int64_t ids = 1;
  std::vector<Value> values;
  std::vector<Variable> variables;
  bool inSimd = false, inParallel = false;
};

enum class Construct { Teams, Distribute, Parallel, Loop, Simd };

struct Nest {
  struct Shape {
    int64_t lower, step, trips; ///< It may make fewer trips.
  };
  std::vector<Range> ranges;
  std::vector<Shape> shapes;
  bool inclusive = false;
  int64_t total = 1;
};

constexpr int64_t maxIds = 1200, largeArray = 150;
/// The first cells hold their own index, for values that the compiler cannot know.
constexpr int64_t inputCells = 8;

const char *const prologue = R"(omp.critical.declare @lock
omp.private {type = private} @private : i64
omp.private {type = firstprivate} @firstprivate : i64 copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  %value = llvm.load %from : !llvm.ptr -> i64
  llvm.store %value, %to : i64, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}

// Keeps an earlier failure; otherwise gives `code` unless the cells have the checksum `want`.
func.func private @check(%status: i32, %code: i32, %cells: !llvm.ptr, %from: i64, %to: i64, %want: i64) -> i32 attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %factor = arith.constant 1000003 : i64
  %fine = arith.constant 0 : i32
  %got = scf.for %i = %from to %to step %one iter_args(%sum = %zero) -> i64 : i64 {
    %at = llvm.getelementptr %cells[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %cell = llvm.load %at : !llvm.ptr -> i64
    %scaled = arith.muli %sum, %factor : i64
    %next = arith.addi %scaled, %cell : i64
    scf.yield %next : i64
  }
  %same = arith.cmpi eq, %got, %want : i64
  %mine = arith.select %same, %fine, %code : i32
  %clean = arith.cmpi eq, %status, %fine : i32
  %result = arith.select %clean, %mine, %status : i32
  return %result : i32
}
)";

std::string reductionName(Operation operation) { return concat("@reduce", int(operation)); }

std::string declareReduction(Operation operation, const char *combiner, int64_t neutral) {
  return concat("omp.declare_reduction ", reductionName(operation),
                " : i64 init {\n^bb0(%old: i64):\n  %neutral = arith.constant ", neutral,
                " : i64\n  omp.yield(%neutral : i64)\n} combiner {\n^bb0(%a: i64, %b: i64):\n"
                "  %c = arith.",
                combiner, " %a, %b : i64\n  omp.yield(%c : i64)\n}\n");
}

class Generator {
public:
  Generator(uint64_t seed, unsigned size) : random(seed), budget(int(size)) {}

  std::string program() {
    Scope host{.cells = out.declare(pointerType), .id = out.constant(0)};
    host.values = {host.id};
    for (int64_t i = 0; i < inputCells; ++i) {
      Value index = out.constant(i);
      out.store(index, out.element(host.cells, index));
    }
    for (int64_t i = below(4); i > 0; --i)
      declareVariable(host);
    target(host);
    for (const Variable &variable : host.variables)
      recordVariable(host, variable);

    std::vector<uint64_t> cells(records.back());
    out.run(host.cells, cells.data());
    check(host.cells, cells);
    std::string text =
        concat(prologue, declareReduction(Add, "addi", 0), declareReduction(Xor, "xori", 0),
               declareReduction(Max, "maxsi", INT64_MIN), out.functions,
               "llvm.mlir.global internal @cells(#llvm.zero) : !llvm.array<CELLS x i64>\n"
               "func.func @main() -> i32 {\n  ",
               host.cells.name(), " = llvm.mlir.addressof @cells : !llvm.ptr\n", out.text, "}\n");
    for (size_t at = 0; (at = text.find("CELLS", at)) != std::string::npos;)
      text.replace(at, 5, std::to_string(cells.size()));
    return text;
  }

private:
  int64_t below(int64_t bound) { return int64_t(random() % bound); }
  bool oneIn(int64_t odds) { return below(odds) == 0; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(int64_t(choices.size()))];
  }

  void check(Value cellsValue, const std::vector<uint64_t> &cells) {
    Value status = out.constant(0, "i32");
    for (size_t record = 1; record < records.size(); ++record) {
      uint64_t sum = 0;
      for (int64_t i = records[record - 1]; i < records[record]; ++i)
        sum = sum * 1000003 + cells[i];
      std::vector<Value> arguments{status,
                                   out.constant(int64_t(record), "i32"),
                                   cellsValue,
                                   out.constant(records[record - 1]),
                                   out.constant(records[record]),
                                   out.constant(int64_t(sum))};
      status = out.declare("i32");
      out.line(concat(status.name(), " = func.call @check(", list(arguments, &Value::name), ") : (",
                      list(arguments, &Value::type), ") -> i32"));
    }
    out.line("return " + status.typed());
  }

  // Values and variables.

  Value anyValue(const Scope &scope) { return scope.values[below(int64_t(scope.values.size()))]; }

  Value anyElement(const Scope &scope, const Variable &variable) {
    if (variable.count == 1)
      return variable.address;
    return out.element(variable.address, out.apply(Rem, anyValue(scope), variable.count));
  }

  Value expression(const Scope &scope) {
    Value value = out.apply(Add, anyValue(scope), below(100));
    for (const Variable &variable : scope.variables)
      if ((variable.role == Role::Own || variable.role == Role::Read) && oneIn(2))
        value = mix(value, out.load(anyElement(scope, variable)));
    return value;
  }

  Value mix(Value old, Value added) { return out.apply(Add, out.apply(Mul, old, 31), added); }

  /// `value`, perhaps in a way that hides it from the compiler.
  Value obscured(const Scope &scope, int64_t value) {
    if (oneIn(2))
      return out.constant(value);
    Value one = out.load(out.element(scope.cells, out.constant(1)));
    return out.apply(Add, one, value - 1);
  }

  Value clauseValue(const Scope &scope, std::initializer_list<int64_t> choices) {
    return out.convert(obscured(scope, pick(choices)), "i32");
  }

  Value condition(const Scope &scope) {
    Value value = anyValue(scope);
    return out.isZero(out.apply(Rem, value, 2 + below(2)));
  }

  /// Not atomic, so it also shows a statement that runs twice.
  void record(const Scope &scope, Value value) {
    out.line(concat("// record ", records.size()));
    Value cell = out.element(scope.cells, out.apply(Add, scope.id, records.back()));
    records.push_back(records.back() + scope.ids);
    out.store(mix(out.load(cell), out.apply(Add, value, 1)), cell);
  }

  void recordVariable(const Scope &scope, const Variable &variable) {
    if (variable.count == 1)
      return record(scope, out.load(variable.address));
    out.repeat(out.constant(variable.count),
               [&](Value i) { record(scope, out.load(out.element(variable.address, i))); });
  }

  void declareVariable(Scope &scope) {
    int64_t count = oneIn(3) ? (scope.ids < 50 ? largeArray : 5) : 1;
    Value first = expression(scope), address = out.allocate(count);
    if (count == 1)
      out.store(first, address);
    else
      out.repeat(out.constant(count),
                 [&](Value i) { out.store(mix(first, i), out.element(address, i)); });
    scope.variables.push_back({address, count});
  }

  void update(const Scope &scope, const Variable &variable) {
    if (variable.role == Role::Read)
      return;
    Value operand = expression(scope), address = anyElement(scope, variable);
    auto combine = [&] {
      out.store(out.apply(variable.operation, out.load(address), operand), address);
    };
    if (variable.role == Role::Own)
      out.store(mix(out.load(address), operand), address);
    else if (variable.role == Role::Reduce)
      combine();
    else if (variable.role == Role::Atomic)
      out.atomicUpdate(variable.operation, address, operand);
    else if (variable.role == Role::Critical && !scope.inSimd)
      out.region("omp.critical(@lock)", combine);
  }

  // Roles.

  Role dealOwn(const Variable &variable, Construct construct, const Nest *nest, bool ordered) {
    bool scalar = variable.count == 1;
    if (construct == Construct::Parallel && !oneIn(4))
      return Role::Own;
    if (scalar && ordered)
      return Role::Ordered;
    if (nest && !scalar && nest->total <= variable.count && !oneIn(4))
      return Role::Spread;
    Role role = pick({Role::Read, Role::Read, Role::Reduce, Role::Reduce, Role::Atomic,
                      Role::Critical, Role::Scratch});
    bool inTeam = construct == Construct::Parallel || construct == Construct::Loop;
    if ((!scalar && (role == Role::Reduce || role == Role::Scratch)) ||
        (role == Role::Critical && !inTeam))
      return Role::Read;
    return role;
  }

  /// Deals the roles for the inside of a construct, and gives its data clauses.
  std::string share(Scope &scope, Construct construct, const Nest *nest = nullptr,
                    bool ordered = false) {
    // These constructs split what was one thread's among several.
    bool splits = construct == Construct::Parallel || construct == Construct::Simd;
    std::vector<std::string> privates, reductions;
    for (Variable &variable : scope.variables) {
      bool dealt = variable.role == Role::Own;
      if (dealt) {
        variable.role = dealOwn(variable, construct, nest, ordered);
        variable.operation = pick({Add, Add, Xor, Max});
      }
      if (variable.role == Role::Pending && construct == Construct::Loop) {
        variable.role = Role::Reduce;
        dealt = true;
      }
      auto clause = [&](std::vector<std::string> &items, const std::string &symbol, Value inner) {
        items.push_back(concat(symbol, " ", variable.address.name(), " -> ", inner.name()));
        variable.address = inner;
      };
      if (variable.role == Role::Reduce && (dealt || splits))
        clause(reductions, reductionName(variable.operation), out.alias(variable.address));
      else if (variable.role == Role::Scratch && (dealt || splits || oneIn(3)))
        clause(privates, "@private", out.privateCopy(1));
      else if (variable.role == Role::Read && variable.count == 1 && construct != Construct::Simd &&
               oneIn(3))
        clause(privates, "@firstprivate", out.alias(variable.address));
    }
    auto write = [](const char *name, const std::vector<std::string> &items) {
      auto type = [](const std::string &) { return pointerType; };
      return items.empty() ? ""
                           : concat(" ", name, "(", list(items, std::identity()), " : ",
                                    list(items, type), ")");
    };
    return write("private", privates) + write("reduction", reductions);
  }

  // Loops.

  /// A short one leaves room for the loops within it.
  Nest makeNest(const Scope &scope, bool mayVary, int64_t most = maxIds) {
    Nest nest{.inclusive = oneIn(2)};
    const char *type = oneIn(2) ? "i32" : "i64";
    for (int64_t d = pick({1, 1, 1, 2, 2, 3}); d > 0; --d) {
      int64_t trips = std::min(pick<int64_t>({1, 3, 5, 7, 33, 64, 150, 301}),
                               std::min(most, maxIds / scope.ids) / nest.total);
      int64_t step = pick({1, 1, 1, 2, 7, -1, -3}), direction = step > 0 ? 1 : -1;
      int64_t far = type[1] == '3' ? INT32_MAX - 3000 : int64_t(1) << 40;
      int64_t lower = pick<int64_t>({0, 1, -5, 17, far, -far});
      // Anywhere from the last iteration to just short of the next.
      int64_t slack = direction * (below(std::abs(step)) + !nest.inclusive) - step;

      Value count = obscured(scope, oneIn(25) ? 0 : trips);
      if (mayVary && oneIn(4))
        count = out.apply(Rem, anyValue(scope), trips + 1);
      Value upper = out.apply(Add, out.apply(Mul, count, step), lower + slack);
      nest.ranges.push_back({out.convert(obscured(scope, lower), type), out.convert(upper, type),
                             out.convert(obscured(scope, step), type)});
      nest.shapes.push_back({lower, step, trips});
      nest.total *= trips;
    }
    return nest;
  }

  void enterIteration(Scope &scope, Value number, int64_t trips) {
    scope.id = out.apply(Add, out.apply(Mul, scope.id, trips), number);
    scope.ids *= trips;
    scope.values.push_back(scope.id);
  }

  void iterate(Scope scope, const Nest &nest) {
    out.loopNest(nest.ranges, nest.inclusive, [&](const std::vector<Value> &counters) {
      Value number = out.constant(0);
      for (size_t d = 0; d < counters.size(); ++d) {
        scope.values.push_back(out.convert(counters[d], "i64"));
        Value offset = out.apply(Sub, scope.values.back(), nest.shapes[d].lower);
        Value scaled = out.apply(Mul, number, nest.shapes[d].trips);
        number = out.apply(Add, scaled, out.apply(Div, offset, nest.shapes[d].step));
      }
      enterIteration(scope, number, nest.total);

      std::vector<Variable> ordered;
      for (Variable &variable : scope.variables)
        if (variable.role == Role::Spread)
          variable = {out.element(variable.address, number)};
        else if (variable.role == Role::Ordered)
          ordered.push_back({variable.address});
      std::erase_if(scope.variables, [](const Variable &v) { return v.role == Role::Ordered; });
      block(scope);
      if (!ordered.empty())
        out.region("omp.ordered.region", [&] {
          for (const Variable &variable : ordered)
            out.store(mix(out.load(variable.address), scope.id), variable.address);
        });
    });
  }

  /// The loop within a wrapper, which is composite if it has `simd` within it.
  void wrap(const std::string &head, Scope scope, const Nest &nest, bool simd, bool composite) {
    const char *tail = simd || composite ? " {omp.composite}" : "";
    out.region(head, [&] { simd ? simdLoop(scope, nest, tail) : iterate(scope, nest); }, "", tail);
  }

  void simdLoop(Scope scope, const Nest &nest, const char *tail) {
    scope.inSimd = true;
    out.region(
        "omp.simd" + share(scope, Construct::Simd, &nest), [&] { iterate(scope, nest); }, "", tail);
  }

  std::string schedule(const Scope &scope) {
    std::string kind = pick({"", "static", "static", "dynamic", "guided", "auto", "runtime"});
    if (!kind.empty() && kind != "auto" && kind != "runtime" && oneIn(2))
      kind += " = " + clauseValue(scope, {1, 2, 5, 40}).typed();
    return kind.empty() ? "" : " schedule(" + kind + ")";
  }

  std::string distributeHead(const Scope &scope) {
    if (!oneIn(3))
      return "omp.distribute";
    return "omp.distribute dist_schedule_static" +
           (oneIn(3) ? ""
                     : concat(" dist_schedule_chunk_size(", clauseValue(scope, {1, 3, 50}).typed(),
                              ")"));
  }

  void sequentialLoop(Scope scope, void (Generator::*body)(Scope)) {
    int64_t trips = std::min<int64_t>(2 + below(2), maxIds / scope.ids);
    Value count = oneIn(2) ? obscured(scope, trips) : out.apply(Rem, anyValue(scope), trips + 1);
    out.repeat(count, [&](Value i) {
      enterIteration(scope, i, trips);
      (this->*body)(scope);
    });
  }

  // Code that one thread runs.

  /// A loop, a branch or a call around `body`.
  void control(const Scope &scope, void (Generator::*body)(Scope)) {
    auto run = [&] { (this->*body)(scope); };
    int64_t kind = below(3);
    if (kind == 0)
      return sequentialLoop(scope, body);
    if (kind == 1)
      return out.branch(condition(scope), run, [&] { oneIn(2) ? run() : void(); });
    std::vector<Value> arguments = scope.values;
    arguments.push_back(scope.cells);
    for (const Variable &variable : scope.variables)
      arguments.push_back(variable.address);
    out.call(arguments, run);
  }

  void block(Scope scope) {
    for (Variable &variable : scope.variables)
      if (variable.role == Role::Scratch) {
        out.store(anyValue(scope), variable.address);
        variable.role = Role::Own;
      }
    size_t outer = scope.variables.size();
    // Threads can only disturb one another through variables from outside their region.
    for (int64_t i = scope.inParallel ? oneIn(3) : 2 + below(2); i > 0; --i)
      if (scope.variables.size() < 7 && budget > 0)
        declareVariable(scope);

    auto updateSome = [&] {
      for (const Variable &variable : scope.variables)
        if (!oneIn(3))
          update(scope, variable);
    };
    updateSome();
    for (int64_t left = scope.inParallel ? oneIn(3) : 1 + below(3); left > 0 && budget-- > 0;
         --left) {
      scope.values.push_back(expression(scope));
      int64_t kind = below(scope.inParallel ? 5 : 12);
      if (kind < 3 || scope.inSimd)
        control(scope, &Generator::block);
      else if (kind == 3)
        simdLoop(scope, makeNest(scope, true), "");
      else
        parallel(scope);
      updateSome();
    }
    record(scope, expression(scope));
    for (size_t i = outer; i < scope.variables.size(); ++i)
      recordVariable(scope, scope.variables[i]);
  }

  // Code that all threads of a parallel region run.

  std::string parallelHead(const Scope &scope) {
    std::string head = "omp.parallel";
    if (oneIn(8))
      head += concat(" if(", condition(scope).name(), ")");
    if (oneIn(3))
      head += concat(" num_threads(", clauseValue(scope, {1, 2, 3, 5, 32, 45}).typed(), ")");
    return head;
  }

  void parallel(Scope scope) {
    scope.inParallel = true;
    std::string head = parallelHead(scope);
    out.region(head + share(scope, Construct::Parallel), [&] { phases(scope); });
  }

  /// Constructs with a barrier after each, so that each may deal the team's variables anew.
  void phases(Scope scope) {
    for (int64_t left = budget > 0 ? 2 + below(2) : 1 + below(2); left > 0; --left) {
      int64_t kind = below(10);
      if (kind < 2 && budget-- > 0) {
        control(scope, &Generator::phases);
        continue;
      }
      bool nowait = oneIn(4) || kind == 2;
      std::string clause = nowait ? " nowait" : "";
      if (kind == 2)
        out.region(pick({"omp.masked", "omp.master"}), [&] { block(scope); });
      else if (kind == 3)
        out.region("omp.single" + clause, [&] { block(scope); });
      else if (kind == 4)
        out.region("omp.sections" + clause, [&] { sections(scope); });
      else
        worksharingLoop(scope, clause);
      if (nowait)
        out.line("omp.barrier");
      if (left > 1 && oneIn(2))
        inspect(scope);
    }
  }

  /// Has some thread read all of the team's variables, which shows whether they were complete.
  void inspect(const Scope &scope) {
    out.region("omp.single", [&] {
      for (const Variable &variable : scope.variables)
        if (variable.role == Role::Own)
          recordVariable(scope, variable);
    });
  }

  void sections(const Scope &scope) {
    std::vector<Scope> parts(1 + below(3), scope);
    for (Scope &part : parts)
      part.variables.clear();
    for (const Variable &variable : scope.variables) {
      Scope &owner = parts[below(int64_t(parts.size()))];
      for (Scope &part : parts)
        if (variable.role != Role::Own || &part == &owner)
          part.variables.push_back(variable);
    }
    for (const Scope &part : parts)
      out.region("omp.section", [&] { block(part); });
  }

  void worksharingLoop(Scope scope, const std::string &clause) {
    Nest nest = makeNest(scope, true, oneIn(5) ? maxIds : largeArray);
    bool ordered = oneIn(6), simd = !ordered && oneIn(5);
    std::string head = concat("omp.wsloop", clause, ordered ? " ordered(0)" : "", schedule(scope));
    head += share(scope, Construct::Loop, &nest, ordered);
    wrap(head, scope, nest, simd, false);
  }

  // The kernel.

  void combinedLoop(Scope scope, const Nest &nest) {
    for (Variable &variable : scope.variables)
      if (variable.role == Role::Reduce && !oneIn(4))
        variable.role = Role::Pending;
    scope.inParallel = true;
    std::string head = parallelHead(scope);
    head += share(scope, Construct::Parallel);
    out.region(
        head,
        [&] {
          std::string distribute = distributeHead(scope), loop = "omp.wsloop" + schedule(scope);
          loop += share(scope, Construct::Loop);
          out.region(
              distribute, [&] { wrap(loop, scope, nest, oneIn(4), true); }, "", " {omp.composite}");
        },
        "omp.terminator", " {omp.composite}");
  }

  void league(Scope scope, const std::string &head, const std::optional<Nest> &counted) {
    out.region(head + share(scope, Construct::Teams), [&] {
      if (oneIn(2))
        scope.variables.push_back({out.allocate(1), 1, Role::Scratch});
      do {
        Nest nest = counted ? *counted : makeNest(scope, true, oneIn(3) ? maxIds : 7);
        if (nest.total > 7 ? !oneIn(4) : oneIn(8)) {
          combinedLoop(scope, nest);
          continue;
        }
        Scope inner = scope;
        std::string distribute = distributeHead(scope);
        distribute += share(inner, Construct::Distribute);
        wrap(distribute, inner, nest, oneIn(8), false);
      } while (!counted && oneIn(3) && budget-- > 0);
    });
  }

  void target(const Scope &host) {
    Scope scope = host;
    std::vector<std::pair<Value, Value>> maps, evaluated;
    auto map = [&](Value &address, const std::string &count) {
      Value entry = out.declare(pointerType);
      out.line(concat(entry.name(), " = omp.map.info var_ptr(", address.typed(), ", !llvm.array<",
                      count, " x i64>) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr"));
      address = maps.emplace_back(entry, out.alias(address)).second;
    };
    auto evaluate = [&](Value value) {
      return evaluated.emplace_back(value, out.alias(value)).second;
    };
    map(scope.cells, "CELLS");
    for (Variable &variable : scope.variables)
      map(variable.address, std::to_string(variable.count));

    bool teams = !oneIn(4);
    std::string teamsHead = "omp.teams";
    std::optional<Nest> counted;
    if (teams && oneIn(2))
      teamsHead +=
          concat(" num_teams(to ", evaluate(clauseValue(host, {1, 2, 5, 11})).typed(), ")");
    if (teams && oneIn(2))
      teamsHead +=
          concat(" thread_limit(", evaluate(clauseValue(host, {1, 3, 32, 50, 96})).typed(), ")");
    if (teams && !oneIn(3)) {
      counted = makeNest(host, false, oneIn(3) ? maxIds : 7);
      for (Range &range : counted->ranges)
        range = {evaluate(range.lower), evaluate(range.upper), evaluate(range.step)};
    }

    auto write = [](const char *name, const std::vector<std::pair<Value, Value>> &pairs) {
      auto arrow = [](const auto &pair) { return pair.first.name() + " -> " + pair.second.name(); };
      auto type = [](const auto &pair) { return pair.first.type; };
      return pairs.empty()
                 ? ""
                 : concat(" ", name, "(", list(pairs, arrow), " : ", list(pairs, type), ")");
    };
    out.region("omp.target" + write("host_eval", evaluated) + write("map_entries", maps), [&] {
      scope.id = out.constant(0);
      scope.values = {scope.id};
      teams ? league(scope, teamsHead, counted) : block(scope);
    });
  }

  std::mt19937_64 random;
  int budget;
  Writer out;
  std::vector<int64_t> records{inputCells}; ///< Where each one's cells end.
};

} // namespace

std::string generateProgram(uint64_t seed, unsigned size) {
  return Generator(seed, size).program();
}

} // namespace ompjit::nests
