#include "lowering/input/arrays/CopyIn.h"

#include "lowering/input/SmallArrays.h"
#include "lowering/input/arrays/Elements.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

using Predicate = arith::CmpIPredicate;

Value hasGaps(ArrayBuilder &builder, Value box, ValueRange extents) {
  Value dense = builder.make<fir::BoxEleSizeOp>(builder.getIndexType(), box);
  Value found = builder.createBool(builder.location, false);
  for (auto [d, extent] : llvm::enumerate(extents)) {
    Value stride = builder.make<fir::BoxDimsOp>(box, builder.index(int64_t(d))).getByteStride();
    Value isGap =
        builder.make<arith::AndIOp>(builder.compare(Predicate::ne, stride, dense),
                                    builder.compare(Predicate::ne, extent, builder.index(1)));
    found = builder.make<arith::OrIOp>(found, isGap);
    dense = builder.make<arith::MulIOp>(dense, extent);
  }
  return builder.make<arith::AndIOp>(found,
                                     builder.compare(Predicate::ne, dense, builder.index(0)));
}

void lower(hlfir::CopyInOp in, hlfir::CopyOutOp out) {
  ArrayBuilder builder(in);
  Location location = builder.location;
  Value array = in.getVar();
  Type element = hlfir::getFortranElementType(array.getType());
  Type shaped = hlfir::getFortranElementOrSequenceType(array.getType());
  Type address = fir::ReferenceType::get(shaped);
  SmallVector<Value> extents = builder.extentsOf(array);
  Value isCopied = hasGaps(builder, array, extents);

  // Memory that is taken either way can move to the stack.
  Value small = countUpTo(maxHostElements, extents) ? builder.allocate(element, extents) : nullptr;
  auto give = [&](Value memory) {
    builder.make<fir::ResultOp>(builder.createConvert(location, address, memory));
  };
  auto copyIn = [&] {
    Value memory = small ? small : builder.allocate(element, extents);
    builder.copy(array, builder.declare(memory, extents), extents);
    give(memory);
  };
  Value passed = builder.genIfOp(location, address, isCopied, /*withElseRegion=*/true)
                     .genThen(copyIn)
                     .genElse([&] { give(builder.make<fir::BoxAddrOp>(array)); })
                     .getResults()[0];
  Value box = builder.make<fir::EmboxOp>(fir::BoxType::get(shaped), passed,
                                         builder.make<fir::ShapeOp>(extents));
  in.getCopiedIn().replaceAllUsesWith(
      builder.createConvert(location, in.getCopiedIn().getType(), box));

  builder.setInsertionPoint(out);
  auto copyOut = [&] {
    if (out.getVar())
      builder.copy(builder.declare(passed, extents), array, extents);
    if (!small)
      builder.make<fir::FreeMemOp>(
          builder.createConvert(location, fir::HeapType::get(shaped), passed));
  };
  builder.genIfThen(location, isCopied).genThen(copyOut).end();
  if (small)
    builder.make<fir::FreeMemOp>(small);
  out.erase();
  in.erase();
}

} // namespace

void lowerCopiesIn(ModuleOp module) {
  SmallVector<hlfir::CopyInOp> copies;
  module.walk([&](hlfir::CopyInOp in) { copies.push_back(in); });
  if (copies.empty())
    return;
  SymbolTable symbols(module);
  for (hlfir::CopyInOp in : copies) {
    if (in.getVarIsPresent() || !hasPlainElements(in.getVar(), symbols) ||
        !hlfir::Entity(in.getVar()).isArray() || !in.getWasCopied().hasOneUse() || isSharedWork(in))
      continue;
    if (auto out = dyn_cast<hlfir::CopyOutOp>(*in.getWasCopied().user_begin());
        out && out->getBlock() == in->getBlock())
      lower(in, out);
  }
}

} // namespace ompjit::lowering::arrays
