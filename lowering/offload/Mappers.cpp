//   omp.declare_mapper @m : !t {               llvm.func @m.values(%values, %element) {
//   ^bb0(%element):                       =>     store the addresses and bounds of the maps
//     omp.declare_mapper.info map_entries(...)   return
//   }                                          }

#include "lowering/offload/DefaultMappers.h"
#include "lowering/offload/Maps.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

LogicalResult lower(Offloading &offloading, omp::DeclareMapperOp mapper) {
  auto [index, function] = offloading.mappers.at(mapper);
  omp::DeclareMapperInfoOp list;
  mapper.walk([&](omp::DeclareMapperInfoOp op) { list = op; });
  if (!list || mapper.getRegion().getNumArguments() != 1)
    return mapper.emitError("a mapper needs one argument and an 'omp.declare_mapper.info'");
  FailureOr<std::vector<MapItem>> items = groupMaps(list, list.getMapVars());
  if (failed(items))
    return failure();

  bool copiesWhole = items->size() == 1 && isPredefined(mapper);
  function.getBody().takeBody(mapper.getRegion());
  Value values = function.getBody().insertArgument(
      0U, LLVM::LLVMPointerType::get(mapper.getContext()), mapper.getLoc());
  SiteBuilder site(offloading, Site::Mapper, list, values);
  MapWriter maps(site);
  site.site.copiesWhole = copiesWhole;
  for (MapItem &item : site.site.copiesWhole ? items->front().members : *items)
    if (!site.site.copiesWhole || item.isHolder() || item.op.getMapperId())
      maps.add(item, Holder::Mapped);
  site.finish(index);
  site.builder.make<LLVM::ReturnOp>(ValueRange());
  list.erase();
  return success();
}

} // namespace

LogicalResult lowerMappers(Offloading &offloading) {
  SetVector<omp::DeclareMapperOp> used;
  WalkResult result = offloading.module.walk([&](omp::MapInfoOp map) -> WalkResult {
    if (!map.getMapperId())
      return WalkResult::advance();
    auto mapper = offloading.graph.table.lookup<omp::DeclareMapperOp>(*map.getMapperId());
    if (!mapper)
      return map.emitError("there is no mapper '") << *map.getMapperId() << "'";
    used.insert(mapper);
    return WalkResult::advance();
  });
  if (result.wasInterrupted())
    return failure();

  // Mappers may name one another, so all are declared first.
  MLIRContext *context = offloading.module.getContext();
  Type pointer = LLVM::LLVMPointerType::get(context);
  auto type = LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context), {pointer, pointer});
  for (omp::DeclareMapperOp mapper : used) {
    offloading.mappers[mapper] = {static_cast<uint32_t>(offloading.program.sites.size()),
                                  offloading.define<LLVM::LLVMFuncOp>(
                                      mapper.getLoc(), (mapper.getSymName() + ".values").str(),
                                      type, LLVM::Linkage::Internal)};
    offloading.program.sites.emplace_back();
  }
  return success(llvm::all_of(used, [&](auto op) { return succeeded(lower(offloading, op)); }));
}

} // namespace ompjit::lowering
