#include "lowering/gpu/Staging.h"

#include "lowering/gpu/AddressAlgebra.h"
#include "lowering/gpu/Batches.h"
#include "lowering/gpu/LeadingLoads.h"
#include "lowering/gpu/TeamMemory.h"
#include "lowering/ir/Machine.h"
#include "lowering/ir/Markers.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/support/Remarks.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

using gpu::AddressAlgebra;

/// With more, fewer teams would fit on a multiprocessor than its threads allow.
constexpr uint64_t mostStagedBytes = 18 << 10;

/// A load of one iteration, whose address moves only a little from one row to the next.
struct TransposedLoad {
  LoadInst *load;
  CallInst *column, *row;
  AddressAlgebra::Address address;
};

/// The loads, by a thread's different iterations, that one piece of team memory serves.
struct Group {
  Value *memory;
  SmallVector<TransposedLoad> loads;
};

class Tile {
public:
  Tile(CallInst &start, Target &target)
      : start(start), target(target), algebra(start.getDataLayout()), builder(&start),
        width(constant(markers::TileWidth)), height(constant(markers::TileHeight)),
        threads(constant(markers::TileThreads)) {}

  void stage() {
    SmallVector<Group> groups;
    uint64_t room = std::min(mostStagedBytes, spareTeamMemory(*start.getFunction()));
    for (TransposedLoad &found : findLoads()) {
      auto *group =
          find_if(groups, [&](Group &known) { return readSameTile(known.loads[0], found); });
      uint64_t bytes = width * pitch() * sizeOf(*found.load);
      if (group != groups.end()) {
        group->loads.push_back(std::move(found));
      } else if (bytes <= room) {
        room -= bytes;
        Remarks::done(locationOf(*found.load),
                      "the tile of " + describeVariable(*found.address.base, "an array") +
                          " is transposed in team memory");
        Value *memory = target.reserveTeamMemory(builder, start.getFunction()->getArg(0), bytes,
                                                 Align(sizeOf(*found.load)), "staged");
        groups.push_back({memory, {std::move(found)}});
      }
    }
    if (groups.empty())
      return;
    fill(groups);
    builder.SetInsertPoint(&start);
    emitTeamBarrier(builder);
    for (const Group &group : groups)
      for (const TransposedLoad &one : group.loads)
        redirect(one, group.memory);
  }

private:
  Value *operand(markers::TileOperand which) const { return start.getArgOperand(which); }
  unsigned constant(markers::TileOperand which) const {
    return cast<ConstantInt>(operand(which))->getZExtValue();
  }
  static uint64_t sizeOf(LoadInst &load) {
    return load.getDataLayout().getTypeStoreSize(load.getType());
  }
  /// One element more than a column, so that a row's elements lie in different banks.
  unsigned pitch() const { return height + 1; }

  SmallVector<TransposedLoad> findLoads() {
    Analyses analyses(*start.getFunction());
    gpu::Hoister hoister(start, analyses.dominators);
    SmallVector<TransposedLoad> found;
    for (Instruction &instruction : instructions(*start.getFunction())) {
      auto *row = dyn_cast<CallInst>(&instruction);
      if (!row || row->getCalledOperand()->getName() != markers::tileRow)
        continue;
      auto *column = dyn_cast<CallInst>(row->getArgOperand(0));
      for (LoadInst *load :
           column ? gpu::findLeadingLoads(*row, analyses) : SmallVector<LoadInst *>())
        found.push_back({load, column, row, algebra.of(load->getPointerOperand())});
    }
    erase_if(found, [&](TransposedLoad &one) { return !isTransposed(one, hoister); });
    return found;
  }

  /// Also makes all of the address but its counters available at the tile's start.
  bool isTransposed(const TransposedLoad &one, gpu::Hoister &hoister) {
    bool hasColumn = false, hasRow = false;
    for (const auto &[product, coefficient] : one.address.terms)
      for (unsigned number : product) {
        Value *value = algebra.factor(number).value;
        bool isNear =
            product.size() == 1 && std::min(coefficient, -coefficient) <= widestStagedElement;
        hasColumn |= value == one.column;
        hasRow |= value == one.row;
        if (value == one.row ? !isNear : value != one.column && !hoister.makeAvailable(value))
          return false;
      }
    return hasColumn && hasRow && has_single_bit(sizeOf(*one.load)) &&
           hoister.makeAvailable(one.address.base);
  }

  /// Whether two loads have the same address in the same column and row.
  bool readSameTile(const TransposedLoad &one, const TransposedLoad &other) const {
    auto anonymously = [&](const TransposedLoad &load) {
      constexpr unsigned anyColumn = UINT_MAX, anyRow = UINT_MAX - 1;
      AddressAlgebra::Sum sum;
      for (const auto &[product, coefficient] : load.address.terms) {
        AddressAlgebra::Product renamed(product);
        for (unsigned &number : renamed) {
          Value *value = algebra.factor(number).value;
          number = value == load.column ? anyColumn : value == load.row ? anyRow : number;
        }
        sort(renamed);
        AddressAlgebra::add(sum, {{renamed, coefficient}});
      }
      return sum;
    };
    return one.load->getType() == other.load->getType() && one.address.base == other.address.base &&
           one.address.constant == other.address.constant && anonymously(one) == anonymously(other);
  }

  Value *add(Value *left, Value *right) { return builder.CreateAdd(left, right, "", true, true); }

  Value *placeIn(Value *memory, Type *type, Value *column, Value *row) {
    Value *index = add(builder.CreateMul(column, builder.getInt32(pitch()), "", true, true), row);
    return builder.CreateInBoundsGEP(type, memory, builder.CreateZExt(index, builder.getInt64Ty()));
  }

  /// A thread keeps to one row. A column past the nest's last repeats that one, so that no load
  /// needs a branch of its own and all are in flight together.
  void fill(ArrayRef<Group> groups) {
    Value *thread = operand(markers::TileThread);
    Value *down = builder.CreateURem(thread, builder.getInt32(height));
    Value *first = builder.CreateUDiv(thread, builder.getInt32(height));
    Value *row = add(operand(markers::TileTop), down);
    Value *lastColumn = builder.CreateNSWSub(operand(markers::TileColumns), builder.getInt32(1));
    Value *inNest = builder.CreateICmpULT(row, operand(markers::TileRows));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(inNest, start.getIterator(), false));

    SmallVector<std::pair<Value *, Value *>> stores;
    for (unsigned next = 0; next < width; next += threads / height) {
      Value *across = add(first, builder.getInt32(next));
      Value *column = builder.CreateBinaryIntrinsic(
          Intrinsic::smin, add(operand(markers::TileLeft), across), lastColumn);
      for (const Group &group : groups) {
        const auto &[load, ofColumn, ofRow, address] = group.loads[0];
        builder.SetCurrentDebugLocation(load->getDebugLoc());
        Value *offset = algebra.emit(builder, address.terms, {{ofColumn, column}, {ofRow, row}});
        Value *source = builder.CreatePtrAdd(builder.CreatePtrAdd(address.base, offset),
                                             builder.getInt64(address.constant));
        stores.emplace_back(builder.CreateAlignedLoad(load->getType(), source, alignmentOf(*load)),
                            placeIn(group.memory, load->getType(), across, down));
      }
    }
    for (auto [value, place] : stores)
      builder.CreateStore(value, place);
  }

  /// What holds in every row, whatever was known of this one.
  static Align alignmentOf(LoadInst &load) {
    return commonAlignment(load.getAlign(), sizeOf(load));
  }

  void redirect(const TransposedLoad &one, Value *memory) {
    builder.SetInsertPoint(one.load);
    Value *across = builder.CreateNUWSub(one.column, operand(markers::TileLeft));
    Value *down = builder.CreateNUWSub(one.row, operand(markers::TileTop));
    Type *type = one.load->getType();
    one.load->replaceAllUsesWith(builder.CreateLoad(type, placeIn(memory, type, across, down)));
    one.load->eraseFromParent();
  }

  CallInst &start;
  Target &target;
  AddressAlgebra algebra;
  IRBuilder<> builder;
  unsigned width, height, threads;
};

} // namespace

void stageTransposedLoads(Function &entry, Target &target, TargetMachine &host) {
  Module &module = *entry.getParent();
  if (!module.getFunction(markers::tileStart))
    return;
  runPasses(module, host, straightening);
  if (Function *marker = module.getFunction(markers::tileStart); marker->hasOneUse())
    if (auto &start = *cast<CallInst>(marker->user_back()); start.getFunction() == &entry)
      Tile(start, target).stage();
  for (StringRef name : {markers::tileRow, markers::tileColumn, markers::tileStart}) {
    if (Function *marker = module.getFunction(name); marker && name != markers::tileStart)
      for (User *call : marker->users())
        call->replaceAllUsesWith(call->getOperand(name == markers::tileRow));
    gpu::eraseMarker(module, name);
  }
}

} // namespace ompjit::lowering
