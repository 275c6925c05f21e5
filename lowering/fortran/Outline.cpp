#include "lowering/fortran/Outline.h"

#include "flang/Parser/parse-tree-visitor.h"

using namespace Fortran::parser;

namespace ompjit::fortran {
namespace {

class Collector {
public:
  explicit Collector(Outline &outline) : outline(outline) {}

  // Flang's walk calls `Pre` and `Post` by name.
  template <typename Node>
  bool Pre(const Node &node) {
    addLine(node);
    if constexpr (std::is_base_of_v<OmpDirectiveSpecification, Node>)
      addDirective(node, std::is_base_of_v<OmpEndDirective, Node>);
    // A directive's clauses may hold other directives, which are only its arguments.
    return !std::is_base_of_v<OmpDirectiveSpecification, Node>;
  }
  template <typename Node>
  void Post(const Node &) {}

  void Post(const Name &node) { outline.names.push_back(&node); }
  void Post(const Designator &node) { outline.designators.push_back(&node); }
  void Post(const UseStmt &node) { outline.uses.push_back(&node); }

  void Post(const AssignmentStmt &node) { outline.lines.back().assignment = &node; }
  void Post(const Selector &) { outline.lines.back().associates = true; }

  bool Pre(const Block &) {
    blockStarts.push_back(outline.lines.size());
    return true;
  }
  void Post(const Block &) {
    const char *end = nullptr;
    for (size_t index = outline.lines.size(); index-- > blockStarts.back();) {
      Line &line = outline.lines[index];
      end = std::max(end, line.source.end());
      line.blockEnd = line.blockEnd ? line.blockEnd : end;
    }
    blockStarts.pop_back();
  }

  bool Pre(const OpenMPConstruct &node) {
    frames.push_back({.node = &node, .construct = frames.back().construct});
    return true;
  }
  void Post(const OpenMPConstruct &) { frames.pop_back(); }

  bool Pre(const OpenMPDeclarativeConstruct &) {
    frames.push_back({.construct = frames.back().construct});
    return true;
  }
  void Post(const OpenMPDeclarativeConstruct &) { frames.pop_back(); }

  bool Pre(const DoConstruct &node) {
    Frame &frame = frames.back();
    frame.loops.push_back(&outline.loops.emplace_back(
        Loop{.node = &node, .construct = frame.construct, .parent = innermostLoop()}));
    return true;
  }
  void Post(const DoConstruct &) { frames.back().loops.pop_back(); }

  bool Pre(const Statement<ActionStmt> &statement) {
    addLine(statement);
    return enter(statement);
  }
  bool Pre(const UnlabeledStatement<ActionStmt> &statement) {
    addLine(statement);
    return enter(statement);
  }

private:
  /// One for each construct that the walk is in.
  struct Frame {
    const OpenMPConstruct *node = nullptr;
    Construct *construct = nullptr; ///< The outer one's, until the directive is met.
    bool hasDirective = false;
    std::vector<Loop *> loops;
  };

  Loop *innermostLoop() const {
    return frames.back().loops.empty() ? nullptr : frames.back().loops.back();
  }

  void addDirective(const OmpDirectiveSpecification &directive, bool isEnd) {
    Frame &frame = frames.back();
    if (isEnd && frame.hasDirective)
      frame.construct->end = &directive;
    else if (!isEnd && frames.size() > 1 && !std::exchange(frame.hasDirective, true))
      frame.construct = &outline.constructs.emplace_back(
          Construct{.begin = &directive, .node = frame.node, .parent = frame.construct});
  }

  template <typename Node>
  void addLine(const Node &) {}
  template <typename Node>
  void addLine(const UnlabeledStatement<Node> &node) {
    outline.lines.push_back({.source = node.source, .isConditional = true});
  }
  template <typename Node>
  void addLine(const Statement<Node> &node) {
    outline.lines.push_back({.source = node.source, .hasLabel = node.label.has_value()});
  }

  bool enter(const UnlabeledStatement<ActionStmt> &statement) {
    outline.lines.back().action = &statement.statement;
    const auto *cycle =
        std::get_if<Fortran::common::Indirection<CycleStmt>>(&statement.statement.u);
    if (Loop *loop = innermostLoop(); loop && cycle && !cycle->value().v)
      loop->cycles.push_back(statement.source);
    return true;
  }

  Outline &outline;
  std::vector<Frame> frames{1};
  std::vector<size_t> blockStarts; ///< The first line of each block that the walk is in.
};

} // namespace

Outline::Outline(const Program &program) : program(&program) {
  Collector collector(*this);
  Walk(program, collector);
}

} // namespace ompjit::fortran
