#include "tests/fuzz/Mutations.h"

#include "lowering/input/Lexer.h"
#include "lowering/input/Read.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CrashRecoveryContext.h"

using namespace mlir;

namespace ompjit::fuzz {
namespace {

constexpr int64_t edgeValues[] = {0, 1, -1, 2, 3, 64, 1025, INT32_MAX, INT32_MIN, INT64_MAX};

/// One change of a module. It may do nothing, or leave the module invalid.
class Mutator {
public:
  Mutator(ModuleOp module, Random &random) : random(random) {
    module.getBody()->walk([&](Operation *op) { ops.push_back(op); });
    auto constructs = llvm::filter_to_vector(
        ops, [](Operation *op) { return isa<omp::OpenMPDialect>(op->getDialect()); });
    op = random.pick(constructs.empty() || random.below(3) == 0 ? ops : constructs);
  }

  void run() {
    using Change = void (Mutator::*)();
    constexpr Change changes[] = {&Mutator::replaceOperand, &Mutator::erase,
                                  &Mutator::copy,           &Mutator::move,
                                  &Mutator::wrap,           &Mutator::changeAttribute,
                                  &Mutator::changeConstant};
    (this->*random.pick(changes))();
  }

private:
  Value visibleValue(Type type) {
    DominanceInfo dominance;
    SmallVector<Value> values;
    auto consider = [&](ValueRange candidates) {
      for (Value value : candidates)
        if (value.getType() == type && dominance.properlyDominates(value, op))
          values.push_back(value);
    };
    for (Operation *other : ops) {
      consider(other->getResults());
      if (other == &other->getBlock()->front())
        consider(other->getBlock()->getArguments());
    }
    return values.empty() ? Value() : random.pick(values);
  }

  void replaceOperand() {
    if (op->getNumOperands() == 0)
      return;
    OpOperand &operand = op->getOpOperand(random.below(op->getNumOperands()));
    if (Value other = visibleValue(operand.get().getType()))
      operand.set(other);
  }

  void erase() {
    for (Value result : op->getResults())
      if (Value other = visibleValue(result.getType()))
        result.replaceAllUsesWith(other);
    if (op->use_empty())
      op->erase();
  }

  /// An op outside this one, near it more often than not.
  Operation *place() {
    size_t here = llvm::find(ops, op) - ops.begin();
    size_t offset = random.below(random.below(4) ? 16 : ops.size());
    Operation *other = ops[(here + offset) % ops.size()];
    return op->isAncestor(other) ? op : other;
  }

  void copy() { OpBuilder(place()).clone(*op); }

  void move() {
    if (Operation *other = place(); other != op)
      op->moveBefore(other);
  }

  template <typename Construct, typename... Arguments>
  static Operation *make(OpBuilder &builder, Location location) {
    return Construct::create(builder, location, Arguments()...);
  }

  void wrap() {
    constexpr Operation *(*makers[])(OpBuilder &,
                                     Location) = {make<omp::ParallelOp, omp::ParallelOperands>,
                                                  make<omp::SingleOp, omp::SingleOperands>,
                                                  make<omp::TaskOp, omp::TaskOperands>,
                                                  make<omp::TaskgroupOp, omp::TaskgroupOperands>,
                                                  make<omp::TeamsOp, omp::TeamsOperands>,
                                                  make<omp::MaskedOp, omp::MaskedOperands>,
                                                  make<omp::CriticalOp, FlatSymbolRefAttr>,
                                                  make<omp::WorkshareOp, omp::WorkshareOperands>};
    OpBuilder builder(op);
    builder.createBlock(&random.pick(makers)(builder, op->getLoc())->getRegion(0));
    op->moveBefore(omp::TerminatorOp::create(builder, op->getLoc()));
  }

  /// Takes an attribute away, or takes one from another op of the kind.
  void changeAttribute() {
    Operation *donor = random.pick(llvm::filter_to_vector(
        ops, [&](Operation *other) { return other->getName() == op->getName(); }));
    ArrayRef<NamedAttribute> attributes = donor->getAttrDictionary().getValue();
    if (attributes.empty())
      return;
    NamedAttribute attribute = random.pick(attributes);
    if (attribute.getName() == "operandSegmentSizes")
      return;
    if (donor != op)
      op->setAttr(attribute.getName(), attribute.getValue());
    else if (op->getInherentAttr(attribute.getName()))
      op->setInherentAttr(attribute.getName(), nullptr);
  }

  void changeConstant() {
    Operation *owner = op;
    if (op->getNumOperands() > 0 && random.below(2))
      owner = op->getOperand(random.below(op->getNumOperands())).getDefiningOp();
    for (NamedAttribute attribute : owner ? owner->getAttrDictionary() : op->getAttrDictionary())
      if (auto number = dyn_cast<IntegerAttr>(attribute.getValue()); number && owner)
        owner->setAttr(
            attribute.getName(),
            IntegerAttr::get(number.getType(), APInt(64, random.pick(edgeValues), /*isSigned=*/true)
                                                   .sextOrTrunc(number.getValue().getBitWidth())));
  }

  Random &random;
  SmallVector<Operation *> ops;
  Operation *op;
};

std::string print(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, OpPrintingFlags().printGenericOpForm().enableDebugInfo());
  return text;
}

} // namespace

std::string mutateText(std::string text, Random &random) {
  SmallVector<StringRef> pieces;
  bool byLine = random.below(2);
  lowering::Lexer lexer(text);
  if (byLine)
    StringRef(text).split(pieces, '\n');
  else
    for (StringRef token = lexer.next(); !token.empty(); token = lexer.next())
      pieces.push_back(token);
  if (pieces.empty())
    return text;

  StringRef old = random.pick(pieces);
  // A token with the same sigil has a chance of fitting.
  auto alike = llvm::filter_to_vector(pieces, [&](StringRef piece) {
    return byLine || piece[0] == old[0] || (llvm::isAlpha(piece[0]) && llvm::isAlpha(old[0]));
  });
  std::string other = random.pick(alike).str();
  std::string choices[] = {"", other, other, old.str() + "\n" + other,
                           std::to_string(random.pick(edgeValues))};
  return text.replace(old.data() - text.data(), old.size(), random.pick(choices));
}

std::string mutateOps(const std::string &text, Random &random) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([](Diagnostic &) {});
  OwningOpRef<ModuleOp> module = lowering::readModule({"seed", text}, context);
  if (!module || module->getBody()->empty())
    return {};

  constexpr int maxTries = 30;
  size_t wanted = 1 + random.below(4);
  for (int tries = 0; tries < maxTries && wanted > 0; ++tries) {
    OwningOpRef<ModuleOp> mutant = module->clone();
    Mutator(*mutant, random).run();
    bool isValid = false;
    // A module that crashes the verifier is as good a test as any.
    if (!llvm::CrashRecoveryContext().RunSafely([&] { isValid = succeeded(verify(*mutant)); }))
      return print(*mutant);
    if (isValid && !mutant->getBody()->empty()) {
      module = std::move(mutant);
      --wanted;
    }
  }
  return print(*module);
}

} // namespace ompjit::fuzz
