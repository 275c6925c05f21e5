#include "lowering/offload/Forward.h"

#include "lowering/offload/Accesses.h"
#include "lowering/support/Layout.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

Value composeScalar(Builder &builder, Type type, Value word, int64_t shift) {
  if (word.getType() == type)
    return word;
  if (!word.getType().isInteger())
    word = builder.make<LLVM::PtrToIntOp>(builder.getI64Type(), word);
  if (isa<LLVM::LLVMPointerType>(type))
    return builder.make<LLVM::IntToPtrOp>(type, word);
  if (shift)
    word = builder.make<LLVM::LShrOp>(word, builder.i64(8 * shift));
  word = builder.resize(word, builder.getIntegerType(type.getIntOrFloatBitWidth()));
  return type.isInteger() ? word : builder.make<LLVM::BitcastOp>(type, word);
}

class Forwarder {
public:
  Forwarder(ValueRange words, const SymbolTable &symbols, const DataLayout &layout)
      : words(words), symbols(symbols), layout(layout) {}

  void forward(Value address, int64_t offset) {
    for (Operation *user : SetVector<Operation *>(address.user_begin(), address.user_end())) {
      if (auto load = dyn_cast<LLVM::LoadOp>(user)) {
        Builder builder(load);
        if (Value value = composeFromWords(builder, load.getType(), words, offset, layout)) {
          load.replaceAllUsesWith(value);
          load.erase();
        }
      } else if (auto gep = dyn_cast<LLVM::GEPOp>(user)) {
        if (std::optional<int64_t> step = constantOffset(gep, layout))
          forward(gep, offset + *step);
      } else if (auto copy = dyn_cast<LLVM::MemcpyOp>(user)) {
        forwardThrough(copy, offset);
      }
    }
  }

private:
  void forwardThrough(LLVM::MemcpyOp copy, int64_t offset) {
    Value local = copy.getDst();
    AccessQuery query{.descriptor = true, .ignored = {copy}};
    auto slot = local.getDefiningOp<LLVM::AllocaOp>();
    if (!slot || !descriptorRank(slot.getElemType()) || findAccesses(local, symbols, query).writes)
      return;
    if (!visited.insert(local).second)
      return;
    forward(local, offset);
    if (!findAccesses(local, symbols, query).reads)
      copy.erase();
  }

  ValueRange words;
  const SymbolTable &symbols;
  const DataLayout &layout;
  DenseSet<Value> visited;
};

/// What an `insertvalue` put where `extract` looks, or null.
Value findInserted(LLVM::ExtractValueOp extract) {
  Value aggregate = extract.getContainer();
  ArrayRef<int64_t> position = extract.getPosition();
  while (auto insert = aggregate.getDefiningOp<LLVM::InsertValueOp>()) {
    ArrayRef<int64_t> filled = insert.getPosition();
    size_t shared = std::min(filled.size(), position.size());
    if (filled.take_front(shared) != position.take_front(shared)) {
      aggregate = insert.getContainer();
    } else if (filled.size() > position.size()) {
      return {};
    } else {
      aggregate = insert.getValue();
      position = position.drop_front(shared);
      if (position.empty())
        return aggregate;
    }
  }
  return {};
}

} // namespace

Value composeFromWords(Builder &builder, Type type, ValueRange words, int64_t offset,
                       const DataLayout &layout) {
  auto size = static_cast<int64_t>(layout.getTypeSize(type));
  if (offset < 0 || offset + size > static_cast<int64_t>(8 * words.size()))
    return {};
  if (type.isIntOrFloat() || isa<LLVM::LLVMPointerType>(type))
    return offset % 8 + size > 8 ? Value()
                                 : composeScalar(builder, type, words[offset / 8], offset % 8);

  size_t members = 0;
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    members = array.getNumElements();
  else if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    members = record.getBody().size();
  else
    return {};
  Value aggregate = builder.make<LLVM::PoisonOp>(type);
  for (int64_t index = 0; index < static_cast<int64_t>(members); ++index) {
    auto [start, memberType] = memberOf(type, index, layout);
    Value member = composeFromWords(builder, memberType, words, offset + start, layout);
    if (!member)
      return {};
    aggregate = builder.make<LLVM::InsertValueOp>(aggregate, member, ArrayRef(index));
  }
  return aggregate;
}

void forwardLoads(Value object, ValueRange words, const SymbolTable &symbols,
                  const DataLayout &layout) {
  Forwarder(words, symbols, layout).forward(object, 0);
}

void removeDeadCode(Region &region) {
  SetVector<Operation *> candidates;
  region.walk([&](Operation *op) {
    if (auto extract = dyn_cast<LLVM::ExtractValueOp>(op))
      if (Value inserted = findInserted(extract))
        extract.replaceAllUsesWith(inserted);
    if (isa<LLVM::LLVMDialect>(op->getDialect()) && op->use_empty())
      candidates.insert(op);
  });
  while (!candidates.empty()) {
    Operation *op = candidates.pop_back_val();
    if (!isa<LLVM::LLVMDialect>(op->getDialect()) || !isOpTriviallyDead(op))
      continue;
    for (Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp())
        candidates.insert(source);
    op->erase();
  }
}

} // namespace ompjit::lowering
