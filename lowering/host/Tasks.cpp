#include "lowering/host/Tasks.h"

#include "lowering/host/Clauses.h"
#include "lowering/ir/Markers.h"
#include "lowering/support/LoopNests.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// libomp's `kmp_task_t`, which the task's own data follows.
constexpr int destructorOffset = 24, priorityOffset = 32, headerSize = 40;
enum TaskFlag { Tied = 1, Final = 2, HasDestructor = 8, HasPriority = 32, Detachable = 64 };

Value at(Builder &builder, Value task, uint64_t offset) {
  return builder.element(builder.getI8Type(), task, builder.i64(offset));
}

/// The memory of one task, as its creator fills it.
class Frame {
public:
  Frame(const DataLayout &layout, Value task) : layout(layout), task(task) {}

  uint64_t reserve(Type type) {
    uint64_t offset = llvm::alignTo(size, layout.getTypeABIAlignment(type));
    size = offset + layout.getTypeSize(type);
    return offset;
  }

  /// Moves `region` to a new function `i32 (i32 thread, ptr task)`, which takes from the frame the
  /// values that the creator puts there.
  Value outline(Builder &creator, Region &region, SymbolTable &symbols) {
    Type word = creator.getI32Type(), pointer = creator.pointerType();
    OpBuilder detached(creator.getContext());
    auto function = LLVM::LLVMFuncOp::create(detached, creator.getLoc(), markers::taskBody,
                                             LLVM::LLVMFunctionType::get(word, {word, pointer}),
                                             LLVM::Linkage::Internal);
    symbols.insert(function);
    Builder inside(creator.getLoc(), function.addEntryBlock(detached));
    inside.setInsertionPoint(inside.make<LLVM::ReturnOp>(inside.i32(0)));

    SetVector<Value> used;
    getUsedValuesDefinedAbove(region, used);
    for (Value value : used)
      replaceAllUsesInRegionWith(value, pass(creator, inside, function.getArgument(1), value),
                                 region);
    inside.move(region);
    return creator.make<LLVM::AddressOfOp>(function);
  }

  uint64_t size = headerSize;

private:
  Value pass(Builder &creator, Builder &inside, Value ownTask, Value value) {
    Operation *definition = value.getDefiningOp();
    if (isa_and_present<LLVM::ConstantOp, LLVM::AddressOfOp>(definition))
      return inside.clone(*definition)->getResult(0);
    uint64_t offset = reserve(value.getType());
    creator.store(value, at(creator, task, offset));
    return inside.load(value.getType(), at(inside, ownTask, offset));
  }

  const DataLayout &layout;
  Value task;
};

int dependenceFlags(omp::ClauseTaskDepend kind) {
  switch (kind) {
  case omp::ClauseTaskDepend::taskdependin:
    return 1;
  case omp::ClauseTaskDepend::taskdependmutexinoutset:
    return 4;
  case omp::ClauseTaskDepend::taskdependinoutset:
    return 8;
  default:
    return 3;
  }
}

/// The arguments that describe the task's dependences: two counted lists of `kmp_depend_info`.
SmallVector<Value> listDependences(Builder &builder, omp::TaskOp task) {
  Type word = builder.getI64Type();
  int count = task.getDependVars().size();
  Value list = builder.allocate(word, 3 * count);
  for (auto [index, variable, kind] :
       llvm::enumerate(task.getDependVars(), *task.getDependKinds())) {
    Value flags = builder.i64(dependenceFlags(cast<omp::ClauseTaskDependAttr>(kind).getValue()));
    Value fields[] = {variable, builder.i64(1), flags};
    for (auto [field, value] : llvm::enumerate(fields))
      builder.store(value, builder.element(word, list, int32_t(3 * index + field)));
  }
  return {builder.i32(count), list, builder.i32(0), builder.null()};
}

void submit(Builder &builder, omp::TaskOp task, Value handle, Value body, Value deferred) {
  Type word = builder.getI32Type();
  SmallVector<Value> dependences;
  if (!task.getDependVars().empty())
    dependences = listDependences(builder, task);
  auto defer = [&] {
    SmallVector<Value> arguments{handle};
    arguments.append(dependences);
    callLibomp(builder, dependences.empty() ? "__kmpc_omp_task" : "__kmpc_omp_task_with_deps",
               arguments, word);
  };
  if (!deferred)
    return defer();
  builder.ifThen(deferred, defer, [&] {
    if (!dependences.empty())
      callLibomp(builder, "__kmpc_omp_wait_deps", dependences);
    callLibomp(builder, "__kmpc_omp_task_begin_if0", handle);
    builder.make<LLVM::CallOp>(LLVM::LLVMFunctionType::get(word, {word, builder.pointerType()}),
                               ValueRange{body, globalThreadNumber(builder), handle});
    callLibomp(builder, "__kmpc_omp_task_complete_if0", handle);
  });
}

/// A descriptor that the creator made for the clause may be gone when the task ends.
Value keepDescriptor(Builder &creator, Builder &inside, ReductionItem item, Value root) {
  omp::DeclareReductionOp declaration = item.declaration;
  auto allocas = declaration.getAllocRegion().getOps<LLVM::AllocaOp>();
  if (declaration.getDataPtrPtrRegion().empty() || allocas.empty())
    return root;
  Type type = (*allocas.begin()).getElemType();
  Value kept = inside.allocate(type);
  inside.store(creator.load(type, root), kept);
  return kept;
}

void joinReductions(Builder &creator, omp::TaskOp task) {
  SmallVector<ReductionItem> items = reductionsOf(task, ReductionClause::InReduction);
  bool mayCreateTasks = false;
  task.getRegion().walk([&](LLVM::CallOp) { mayCreateTasks = true; });
  Builder inside(task.getLoc(), &task.getRegion().front());
  for (ReductionItem &item : items)
    item.original = keepDescriptor(creator, inside, item, LockedReduction::findRoot(creator, item));
  LockedReduction reduction(inside, items, mayCreateTasks);
  removeReductions(task, ReductionClause::InReduction);
  for (Operation *exit : exitsOf(task.getRegion())) {
    inside.setInsertionPoint(exit);
    reduction.finish(inside);
  }
}

/// Whether a private copy would lie on the creator's stack.
bool usesStack(omp::PrivateClauseOp privatiser) {
  return llvm::any_of(privatiser.getInitRegion().getOps<LLVM::AllocaOp>(), [](auto alloca) {
    return !matchPattern(alloca.getArraySize(), m_Constant());
  });
}

} // namespace

void TaskLowering::lower(omp::TaskOp task) {
  Builder builder(task);
  Type word = builder.getI32Type(), pointer = builder.pointerType();
  joinReductions(builder, task);

  // The flags, size and function are known only at the end.
  Value unknown[] = {builder.i32(0), builder.i64(0), builder.i64(0), builder.null()};
  Value handle = callLibomp(builder, "__kmpc_omp_task_alloc", unknown, pointer);
  Frame frame(layout, handle);
  int flags = Tied;
  if (Value event = task.getEventHandle()) {
    flags |= Detachable;
    builder.store(callLibomp(builder, "__kmpc_task_allow_completion_event", handle, pointer),
                  event);
  }
  if (Value priority = task.getPriority()) {
    flags |= HasPriority;
    builder.store(builder.resize(priority, word), at(builder, handle, priorityOffset));
  }

  Value deferred = task.getIfExpr();
  HostCopies copies(builder, task, [&](omp::PrivateClauseOp privatiser, Value) {
    if (usesStack(privatiser))
      deferred = builder.i1(false);
    if (llvm::all_of(privatiser->getRegions(), [](Region &region) { return region.empty(); }))
      return Builder(task.getLoc(), &task.getRegion().front()).allocate(privatiser.getType());
    return at(builder, handle, frame.reserve(privatiser.getType()));
  });

  // libomp runs the destructor also for a task that it discards.
  Builder release = builder;
  auto scope = builder.make<omp::TaskOp>(omp::TaskOperands());
  enter(release, scope);
  copies.release(release);
  if (!llvm::hasSingleElement(scope.getRegion().getOps())) {
    flags |= HasDestructor;
    builder.store(frame.outline(builder, scope.getRegion(), symbols),
                  at(builder, handle, destructorOffset));
  }
  scope.erase();
  Value body = frame.outline(builder, task.getRegion(), symbols);

  Operation *allocation = handle.getDefiningOp();
  Builder early(allocation);
  body.getDefiningOp()->moveBefore(allocation);
  Value allFlags = early.i32(flags);
  if (task.getFinal())
    allFlags = early.make<LLVM::SelectOp>(task.getFinal(), early.i32(flags | Final), allFlags);
  unknown[0].replaceAllUsesWith(allFlags);
  unknown[1].replaceAllUsesWith(early.i64(frame.size));
  unknown[3].replaceAllUsesWith(body);
  submit(builder, task, handle, body, deferred);
  task.erase();
}

void TaskLowering::lower(omp::TaskwaitOp taskwait) {
  if (taskwait.getDependVars().empty())
    return taskwait.setNowait(false);
  Builder builder(taskwait);
  omp::TaskOperands clauses;
  clauses.dependVars = taskwait.getDependVars();
  llvm::append_range(clauses.dependKinds, *taskwait.getDependKinds());
  clauses.ifExpr = builder.i1(taskwait.getNowait());
  enter(builder, builder.make<omp::TaskOp>(clauses));
  taskwait.erase();
}

} // namespace ompjit::lowering
