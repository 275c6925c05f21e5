#include "lowering/offload/LeagueCopies.h"

#include "lowering/support/Privatise.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Device memory that lasts for one launch: zeroed, or else as it comes.
Value addMemory(Entry &entry, Type type, bool zeroed) {
  SiteBuilder &site = entry.site;
  uint64_t bytes = site.offloading.layout.getTypeSize(type);
  Value host = site.builder.allocate(type);
  if (zeroed)
    site.builder.store(site.builder.make<LLVM::ZeroOp>(type), host);
  site.site.maps.push_back({.name = "the private variables",
                            .use = Map::Private,
                            .flags = zeroed ? uint32_t{Map::To} : 0,
                            .address = zeroed ? site.addCopy(host, bytes) : site.add(host),
                            .elementSize = bytes});
  return entry.addAddress(site.site.maps.size() - 1);
}

/// Counts this team in `counter`, and runs `body` if that makes `count` teams.
void whenCountReaches(Builder &builder, Value counter, Value count,
                      function_ref<void(Builder &)> body) {
  auto critical = builder.make<omp::CriticalOp>(FlatSymbolRefAttr());
  Builder inside(builder.getLoc(), &critical.getRegion().emplaceBlock());
  inside.setInsertionPoint(inside.make<omp::TerminatorOp>());
  Value now = inside.make<LLVM::AddOp>(inside.load(inside.getI32Type(), counter), inside.i32(1));
  inside.store(now, counter);
  inside.ifThen(inside.compare(LLVM::ICmpPredicate::eq, now, count), [&] { body(inside); });
}

Value countTeams(Offloading &offloading, Builder &builder) {
  constexpr StringLiteral name = "ompjit_teams";
  auto routine = offloading.graph.table.lookup<LLVM::LLVMFuncOp>(name);
  if (!routine)
    routine = offloading.define<LLVM::LLVMFuncOp>(
        builder.getLoc(), name, LLVM::LLVMFunctionType::get(builder.getI32Type(), {}));
  return builder.make<LLVM::CallOp>(routine, ValueRange()).getResult();
}

} // namespace

void shareAmongTeams(Entry &entry, Builder &builder, ArrayRef<LeagueCopy> copies) {
  if (copies.empty())
    return;
  Type counter = builder.getI32Type();
  Value arrived = addMemory(entry, LLVM::LLVMArrayType::get(counter, 2), /*zeroed=*/true);
  // A privatiser gives the copy's address, or a value that holds it. The other teams find that in
  // the copy's slot.
  SmallVector<Value> storage, slots;
  for (LeagueCopy copy : copies) {
    storage.push_back(addMemory(entry, copy.privatiser.getType(), /*zeroed=*/false));
    slots.push_back(addMemory(entry, copy.variable.getType(), /*zeroed=*/false));
  }
  whenCountReaches(builder, arrived, builder.i32(1), [&](Builder &inside) {
    for (auto [copy, place, slot] : llvm::zip(copies, storage, slots))
      inside.store(makePrivateCopy(inside, copy.privatiser, copy.original, place), slot);
  });
  SmallVector<Value> made;
  for (auto [copy, slot] : llvm::zip(copies, slots)) {
    made.push_back(builder.load(copy.variable.getType(), slot));
    Value(copy.variable).replaceAllUsesWith(made.back());
  }

  for (Operation *exit : exitsOf(*entry.block.getParent())) {
    Builder last(exit);
    Value left = last.element(counter, arrived, 1);
    whenCountReaches(last, left, countTeams(entry.site.offloading, last), [&](Builder &inside) {
      for (auto [copy, value] : llvm::zip(copies, made))
        inside.copy(omp::PrivateClauseOp(copy.privatiser).getDeallocRegion(), value);
    });
  }
}

} // namespace ompjit::lowering
