#include "lowering/kernel/constructs/Elementwise.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace ompjit::lowering::constructs {
namespace {

/// The region's one store of `type`, if nothing else there stores a number.
LLVM::StoreOp onlyStore(Region &region, Type type) {
  auto stores = llvm::filter_to_vector(region.getOps<LLVM::StoreOp>(), [](LLVM::StoreOp store) {
    return store.getValue().getType().isIntOrFloat();
  });
  return stores.size() == 1 && stores[0].getValue().getType() == type ? stores[0] : nullptr;
}

/// Gathers the loads that `value` is computed from. False if it depends on anything else.
bool findInputs(Value value, SetVector<Operation *> &loads, DenseSet<Operation *> &seen) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<LLVM::LoadOp>(op)) {
    loads.insert(op);
    return true;
  }
  return op && isPure(op) &&
         (!seen.insert(op).second || llvm::all_of(op->getOperands(), [&](Value operand) {
           return findInputs(operand, loads, seen);
         }));
}

std::optional<SetVector<Operation *>> inputsOf(LLVM::StoreOp store) {
  SetVector<Operation *> loads;
  DenseSet<Operation *> seen;
  return findInputs(store.getValue(), loads, seen) ? std::optional(loads) : std::nullopt;
}

bool updates(LLVM::StoreOp store, Operation *load) {
  return load->getOperand(0) == store.getAddr();
}

Value recompute(Builder &builder, Value value, IRMapping &mapping) {
  if (!mapping.contains(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      recompute(builder, operand, mapping);
    builder.clone(*value.getDefiningOp(), mapping);
  }
  return mapping.lookup(value);
}

} // namespace

std::optional<Elementwise> Elementwise::match(ReductionItem item) {
  omp::DeclareReductionOp declaration = item.declaration;
  Type type = declaration.getByrefElementType().value_or(Type());
  if (!item.byReference || !isa_and_present<LLVM::LLVMArrayType>(type))
    return std::nullopt;
  uint64_t count = 1;
  while (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    count *= array.getNumElements();
    type = array.getElementType();
  }
  LLVM::StoreOp initialises = onlyStore(declaration.getInitializerRegion(), type);
  LLVM::StoreOp combines = onlyStore(declaration.getReductionRegion(), type);
  if (count == 0 || !initialises || !combines)
    return std::nullopt;
  auto molds = inputsOf(initialises), operands = inputsOf(combines);
  if (!molds || !molds->empty() || !operands || operands->size() != 2 ||
      updates(combines, operands->front()) == updates(combines, operands->back()) ||
      llvm::any_of(*operands, [&](Operation *load) { return load->getResultTypes()[0] != type; }))
    return std::nullopt;
  return Elementwise{declaration, type, count, initialises, combines};
}

Value Elementwise::elementsOf(Builder &builder, Value copy) const {
  Region &findsAddress = omp::DeclareReductionOp(declaration).getDataPtrPtrRegion();
  return findsAddress.empty()
             ? copy
             : builder.load(builder.pointerType(), builder.copy(findsAddress, copy)[0]);
}

Value Elementwise::identity(Builder &builder) const {
  IRMapping mapping;
  return recompute(builder, LLVM::StoreOp(initialises).getValue(), mapping);
}

bool Elementwise::skipsIdentity() const {
  SetVector<Operation *> loads = inputsOf(combines).value_or(SetVector<Operation *>());
  return llvm::any_of(loads,
                      [&](Operation *load) { return load->getBlock() != combines->getBlock(); });
}

Value Elementwise::differsFromIdentity(Builder &builder, Value element) const {
  if (type.isInteger())
    return builder.compare(LLVM::ICmpPredicate::ne, element, identity(builder));
  return builder.make<LLVM::FCmpOp>(LLVM::FCmpPredicate::une, element, identity(builder));
}

Value Elementwise::combine(Builder &builder, Value one, Value other) const {
  IRMapping mapping;
  for (Operation *load : inputsOf(combines).value_or(SetVector<Operation *>()))
    mapping.map(load->getResult(0), updates(combines, load) ? one : other);
  return recompute(builder, LLVM::StoreOp(combines).getValue(), mapping);
}

} // namespace ompjit::lowering::constructs
