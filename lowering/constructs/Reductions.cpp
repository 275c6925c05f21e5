#include "lowering/constructs/Reductions.h"

#include "lowering/constructs/Regions.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace ompjit::lowering::constructs {
namespace {

Value allocateCell(Builder &builder) {
  return builder.allocate(builder.getIntegerType(8 * cellSize));
}

void release(Builder &builder, ReductionItem item, Value copy, Value block) {
  cleanUp(builder, item, copy);
  if (block)
    builder.call("ompjit_release", block);
}

/// Whether `variable` holds a Fortran descriptor, which means the same wherever it is copied.
bool holdsDescriptor(LLVM::AllocaOp variable) {
  auto record = variable ? dyn_cast<LLVM::LLVMStructType>(variable.getElemType()) : nullptr;
  ArrayRef<Type> fields = record ? record.getBody() : ArrayRef<Type>();
  return fields.size() >= 7 && isa<LLVM::LLVMPointerType>(fields[0]) && fields[1].isInteger(64) &&
         fields[2].isInteger(32) && fields[3].isInteger(8);
}

/// Whether other teams may update `original` too, with no reduction on `teams` to order them.
bool isSharedByTeams(Operation *construct, Value original) {
  auto teams = construct->getParentOfType<omp::TeamsOp>();
  return teams && !teams.getRegion().isAncestor(original.getParentRegion());
}

} // namespace

void reduceInPlace(Operation *construct) {
  SmallVector<std::pair<Value, BlockArgument>> pairs;
  cast<omp::BlockArgOpenMPOpInterface>(construct).getBlockArgsPairs(pairs);
  for (auto [original, copy] : pairs)
    copy.replaceAllUsesWith(original);
}

Reductions::Reductions(State &state, Builder &builder, Operation *construct) : state(state) {
  for (const ReductionItem &item : reductionsOf(construct)) {
    Variable variable{item, {}, isSharedByTeams(construct, item.original)};
    initialise(builder, variable);
    Value(item.copy).replaceAllUsesWith(variable.copy);
    variables.push_back(variable);
  }
}

void Reductions::initialise(Builder &builder, Variable &variable) {
  omp::DeclareReductionOp declaration = variable.declaration;
  Type type = declaration.getType();
  if (!variable.byReference) {
    if (state.sizeOf(type) > cellSize)
      variable.block =
          builder.call("ompjit_allocate", builder.i64(state.sizeOf(type)), builder.pointerType());
    variable.copy = variable.block ? variable.block : builder.allocate(type);
    Value mold = builder.load(type, variable.original);
    builder.store(builder.copy(declaration.getInitializerRegion(), mold)[0], variable.copy);
    return;
  }

  Region regions[2];
  IRMapping mapping;
  declaration.getAllocRegion().cloneInto(&regions[0], mapping);
  declaration.getInitializerRegion().cloneInto(&regions[1], mapping);
  SmallVector<std::pair<LLVM::AllocaOp, uint64_t>> offsets;
  // A descriptor stays on the stack until the fold, so that the loop has its fields in registers.
  if (SmallVector<Operation *> exits = exitsOf(regions[0]); exits.size() == 1)
    if (auto made = exits[0]->getOperand(0).getDefiningOp<LLVM::AllocaOp>(); holdsDescriptor(made))
      variable.descriptorSize = state.sizeOf(made.getElemType());
  uint64_t size = llvm::alignTo(variable.descriptorSize, 16);
  for (Region &region : regions)
    for (auto alloca : region.getOps<LLVM::AllocaOp>()) {
      if (variable.descriptorSize && holdsDescriptor(alloca))
        continue;
      APInt count;
      matchPattern(alloca.getArraySize(), m_ConstantInt(&count));
      offsets.emplace_back(alloca, size);
      size += llvm::alignTo(state.sizeOf(alloca.getElemType()) * count.getZExtValue(), 16);
    }
  variable.block = builder.call("ompjit_allocate", builder.i64(size), builder.pointerType());
  for (auto [alloca, offset] : offsets) {
    alloca.replaceAllUsesWith(
        builder.element(builder.getI8Type(), variable.block, builder.i64(offset)));
    alloca.erase();
  }
  SmallVector<Value> arguments{variable.original};
  llvm::append_range(arguments, builder.move(regions[0], variable.original));
  variable.copy = builder.move(regions[1], arguments)[0];
}

Type Reductions::cellType(Builder &builder, const Variable &variable) {
  if (variable.block)
    return LLVM::LLVMArrayType::get(builder.pointerType(), 2);
  return omp::DeclareReductionOp(variable.declaration).getType();
}

Value Reductions::makeCell(Builder &builder, Variable &variable) {
  Type type = cellType(builder, variable);
  if (!variable.block)
    return builder.load(type, variable.copy);
  if (variable.descriptorSize) {
    builder.make<LLVM::MemcpyOp>(variable.block, variable.copy,
                                 builder.i64(variable.descriptorSize), /*isVolatile=*/false);
    variable.copy = variable.block;
  }
  Value cell = builder.make<LLVM::PoisonOp>(type);
  cell = builder.make<LLVM::InsertValueOp>(cell, variable.copy, ArrayRef<int64_t>{0});
  return builder.make<LLVM::InsertValueOp>(cell, variable.block, ArrayRef<int64_t>{1});
}

void Reductions::fold(Builder &builder, const Variable &variable, StringRef routine, Value cell,
                      ValueRange more) {
  Type pointer = builder.pointerType();
  auto contents = [&](Builder &at, Value address) {
    return variable.block ? at.load(pointer, address) : address;
  };
  auto callback =
      state.addFunction(builder.getLoc(), callbackPrefix, state.newId(), {pointer, pointer});
  Builder inside(builder.getLoc(), &callback.front());
  inside.setInsertionPoint(inside.make<LLVM::ReturnOp>(ValueRange()));
  Value into = contents(inside, callback.getArgument(0));
  combine(inside, variable, into, contents(inside, callback.getArgument(1)));

  SmallVector<Value> arguments{cell, builder.i32(state.sizeOf(cellType(builder, variable))),
                               builder.make<LLVM::AddressOfOp>(callback),
                               builder.i1(static_cast<bool>(variable.block))};
  llvm::append_range(arguments, more);
  builder.call(routine, arguments);
  ifThreadIs(builder, builder.i32(0), [&] {
    auto update = [&] { combine(builder, variable, variable.original, contents(builder, cell)); };
    if (variable.sharedByTeams)
      underLock(state, builder, "ompjit.reduction", update);
    else
      update();
  });
}

void Reductions::finishInTeam(Builder &builder) {
  for (Variable &variable : variables) {
    Value cell = allocateCell(builder);
    builder.store(makeCell(builder, variable), cell);
    fold(builder, variable, "ompjit_fold_team", cell);
    release(builder, variable, variable.copy, variable.block);
  }
}

void Reductions::finishInLeague(Builder &builder) {
  if (variables.empty())
    return;
  state.image.scratchPerTeam =
      std::max<uint64_t>(state.image.scratchPerTeam, variables.size() * cellSize);
  Type pointer = builder.pointerType();
  auto cellOf = [&](Builder &at, Value team, size_t index) {
    return at.call("ompjit_league_cell", {team, at.i32(index)}, pointer);
  };

  for (auto [index, variable] : llvm::enumerate(variables)) {
    Value cell = cellOf(builder, query(builder, "ompjit_team"), index);
    builder.store(makeCell(builder, variable), cell);
    if (!variable.block)
      release(builder, variable, variable.copy, {});
  }
  builder.ifThen(builder.call("ompjit_arrive_last", {}, builder.getI1Type()), [&] {
    emitRegion(state, builder, state.newId(), builder.i32(0), [&](Builder &inside) {
      for (auto [index, variable] : llvm::enumerate(variables)) {
        fold(inside, variable, "ompjit_fold_league", allocateCell(inside), inside.i32(index));
        if (!variable.block)
          continue;
        // Thread 0 releases team 0's copy, the only one that is still being read.
        Value thread = query(inside, "ompjit_thread"), threads = query(inside, "ompjit_threads");
        inside.loop(thread, query(inside, "ompjit_teams"), threads, [&](Value team) {
          Value addresses = cellOf(inside, team, index);
          Value copy = inside.load(pointer, addresses);
          release(inside, variable, copy,
                  inside.load(pointer, inside.element(pointer, addresses, 1)));
        });
      }
    });
  });
}

} // namespace ompjit::lowering::constructs
