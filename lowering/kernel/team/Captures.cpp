#include "lowering/kernel/team/Captures.h"

#include "lowering/ir/Signatures.h"
#include "lowering/kernel/constructs/Regions.h"
#include "lowering/kernel/team/Forks.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

struct Read {
  LoadInst *load;
  int64_t offset;
};

/// False unless every use of `address` is a plain load at a constant offset.
bool collectReads(Value *address, int64_t offset, SmallVectorImpl<Read> &reads) {
  return all_of(address->users(), [&](User *user) {
    if (auto *load = dyn_cast<LoadInst>(user)) {
      reads.push_back({load, offset});
      return load->isSimple();
    }
    auto *element = dyn_cast<GetElementPtrInst>(user);
    APInt further(64, 0);
    return element && element->accumulateConstantOffset(element->getDataLayout(), further) &&
           collectReads(element, offset + further.getSExtValue(), reads);
  });
}

/// The region's reads of a variable that nothing can change while it runs; else none.
SmallVector<Read> findReads(CallInst &call, unsigned index) {
  const DataLayout &layout = call.getDataLayout();
  int64_t start = 0;
  auto *variable = dyn_cast<AllocaInst>(
      GetPointerBaseWithConstantOffset(call.getArgOperand(index), start, layout));
  // Each read that an earlier region has had promoted is a use, so LLVM's usual limit is too low.
  if (!variable || !variable->isStaticAlloca() || PointerMayBeCaptured(variable, true, UINT_MAX))
    return {};
  auto mayLeadToIt = [&](Value *argument) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(argument, objects, nullptr, /*MaxLookup=*/0);
    return is_contained(objects, variable);
  };
  SmallVector<Read> reads;
  if (count_if(call.args(), mayLeadToIt) > 1 ||
      !collectReads(call.getCalledFunction()->getArg(index), 0, reads))
    return {};
  bool inBounds = all_of(reads, [&](const Read &read) {
    return start + read.offset >= 0 &&
           start + read.offset + layout.getTypeStoreSize(read.load->getType()) <=
               *variable->getAllocationSize(layout);
  });
  return inBounds ? reads : SmallVector<Read>();
}

void promote(CallInst &call) {
  Function &region = *call.getCalledFunction();
  IRBuilder<> builder(&call);
  SmallVector<LoadInst *> loads;
  SmallVector<Value *> values;
  for (unsigned index = regionParameters; index < call.arg_size(); ++index) {
    if (!call.getArgOperand(index)->getType()->isPointerTy())
      continue;
    SmallVector<Read> reads = findReads(call, index);
    for (auto [load, offset] : reads) {
      Value *address = builder.CreatePtrAdd(call.getArgOperand(index), builder.getInt64(offset));
      values.push_back(builder.CreateAlignedLoad(load->getType(), address, load->getAlign()));
      loads.push_back(load);
    }
    if (!reads.empty() || region.getArg(index)->use_empty()) {
      call.setArgOperand(index, PoisonValue::get(builder.getPtrTy()));
      call.removeParamAttrs(index, AttributeFuncs::getUBImplyingAttributes());
      region.removeParamAttrs(index, AttributeFuncs::getUBImplyingAttributes());
    }
  }

  Function *wider = addParameters(
      region, {}, map_to_vector(values, [](Value *value) { return value->getType(); }));
  for (auto [load, parameter] : zip(loads, drop_begin(wider->args(), region.arg_size()))) {
    load->replaceAllUsesWith(&parameter);
    load->eraseFromParent();
  }
  addArguments(call, *wider, {}, values);

  region.eraseFromParent();
}

} // namespace

void passCapturesByValue(Function &entry) {
  for (CallInst *call : wideCalls(entry))
    if (call->getCalledFunction()->hasOneUse())
      promote(*call);
}

} // namespace ompjit::lowering
