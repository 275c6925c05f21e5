// The device's heap: blocks of 2^n bytes, cut from one arena and kept on lock-free stacks.
#include "lowering/devicelib/Context.h"

extern "C" void *malloc(size_t);
extern "C" void free(void *);

namespace ompjit::device {
namespace {

struct alignas(16) Header {
  uint32_t sizeClass; ///< It has `16 << sizeClass` bytes.
  uint32_t shard;     ///< Of the thread that has it, to which it goes back.
  uint32_t below;     ///< On a free stack: the handle of the next block.
};

// A stack's top is a handle (the block's offset in headers, plus one) under a count of changes,
// which keeps a stale compare-and-swap from succeeding.
uint64_t replaceTop(uint64_t top, uint32_t handle) { return ((top >> 32) + 1) << 32 | handle; }

uint64_t *stackOf(abi::DeviceState &state, uint32_t sizeClass, uint32_t shard) {
  return sizeClass < abi::shardedClasses ? &state.shardedBlocks[sizeClass * state.shards + shard]
                                         : &state.freeBlocks[sizeClass];
}

Header *pop(abi::DeviceState &state, uint64_t *stack) {
  uint64_t top = __atomic_load_n(stack, __ATOMIC_ACQUIRE);
  while (auto handle = uint32_t(top)) {
    Header *block = reinterpret_cast<Header *>(state.heap) + (handle - 1);
    uint64_t next = replaceTop(top, __atomic_load_n(&block->below, __ATOMIC_RELAXED));
    if (__atomic_compare_exchange_n(stack, &top, next, true, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE))
      return block;
  }
  return nullptr;
}

/// Takes a block from the arena's unused end, and leaves the arena as it was if that is too short.
///
/// An addition never has to be repeated, as a compare-and-swap would among a GPU's threads. Several
/// threads may add past the end together. The first of them puts the count back, which undoes the
/// others' additions too, and they try again. All of that lies within one trip of the loop, so
/// lanes in lockstep never wait for one that has left it.
Header *cut(abi::DeviceState &state, uint32_t sizeClass) {
  uint64_t size = sizeof(Header) + (uint64_t(16) << sizeClass);
  for (;;) {
    uint64_t used = __atomic_load_n(&state.heapUsed, __ATOMIC_RELAXED);
    if (used > state.heapSize)
      continue;
    if (used + size > state.heapSize)
      return nullptr;
    uint64_t offset = __atomic_fetch_add(&state.heapUsed, size, __ATOMIC_RELAXED);
    if (offset + size <= state.heapSize)
      return reinterpret_cast<Header *>(state.heap + offset);
    if (offset <= state.heapSize)
      __atomic_store_n(&state.heapUsed, offset, __ATOMIC_RELAXED);
  }
}

} // namespace

// `sim` knows these two by their symbols, and checks the blocks that pass through them.
[[gnu::malloc]] void *allocateFromArena(abi::DeviceState &state, size_t bytes,
                                        uint32_t thread) asm("__ompjit_arena_allocate");
void releaseToArena(abi::DeviceState &state, void *memory) asm("__ompjit_arena_release");

[[gnu::noinline]] void *allocateFromArena(abi::DeviceState &state, size_t bytes, uint32_t thread) {
  __ompjit_uses_heap();
  if (bytes > state.heapSize)
    return nullptr;
  uint32_t sizeClass = bytes <= 16 ? 0 : 60 - __builtin_clzl(bytes - 1);
  uint32_t shard = thread & (state.shards - 1);
  Header *block = pop(state, stackOf(state, sizeClass, shard));
  if (!block)
    block = cut(state, sizeClass);
  for (uint32_t other = 0; !block && sizeClass < abi::shardedClasses && other < state.shards;
       ++other)
    block = pop(state, stackOf(state, sizeClass, shard ^ other));
  if (!block)
    return nullptr;
  block->sizeClass = sizeClass;
  block->shard = shard;
  return block + 1;
}

[[gnu::noinline]] void releaseToArena(abi::DeviceState &state, void *memory) {
  // A program may free what a map gave it, as when it reallocates a mapped array.
  if (uint64_t(static_cast<char *>(memory) - state.heap) >= state.heapSize)
    return;
  Header *block = static_cast<Header *>(memory) - 1;
  auto handle = uint32_t(block - reinterpret_cast<Header *>(state.heap) + 1);
  uint64_t *stack = stackOf(state, block->sizeClass, block->shard);
  uint64_t top = __atomic_load_n(stack, __ATOMIC_RELAXED);
  do
    __atomic_store_n(&block->below, uint32_t(top), __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(stack, &top, replaceTop(top, handle), true, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED));
}

void *tryAllocate(const Context &context, size_t bytes) {
  uint32_t thread = context.team * context.teamThreads + context.teamThread;
  return __ompjit_is_gpu() ? allocateFromArena(*context.state, bytes, thread) : malloc(bytes);
}

void *allocate(const Context &context, size_t bytes) {
  void *memory = tryAllocate(context, bytes);
  if (!memory && __ompjit_is_gpu())
    fault(context, "the device's heap is full; OMPJIT_HEAP_SIZE sets its size in bytes");
  return memory;
}

void release(const Context &context, void *block) {
  if (__ompjit_is_gpu())
    releaseToArena(*context.state, block);
  else
    free(block);
}

extern "C" {

void *GPU_ROUTINE(malloc)(const Context &context, size_t bytes) { return allocate(context, bytes); }

void *GPU_ROUTINE(calloc)(const Context &context, size_t count, size_t size) {
  return __builtin_memset(allocate(context, count * size), 0, count * size);
}

void GPU_ROUTINE(free)(const Context &context, void *block) { release(context, block); }

void *ROUTINE(ompjit_allocate)(const Context &context, size_t bytes) {
  return allocate(context, bytes);
}

void ROUTINE(ompjit_release)(const Context &context, void *block) { release(context, block); }

/// A variable too large for the stack. A function chains its own from `*top`, newest first.
void *ROUTINE(ompjit_push)(const Context &context, void **top, size_t bytes, size_t alignment) {
  size_t room = alignment < 16 ? 16 : alignment;
  auto *link = static_cast<void **>(allocate(context, room + bytes));
  *link = *top;
  *top = link;
  return __builtin_align_up(reinterpret_cast<char *>(link + 1), room);
}

/// Releases the variables pushed since `*top` was `mark`.
void ROUTINE(ompjit_pop)(const Context &context, void **top, void *mark) {
  while (*top != mark) {
    void *link = *top;
    *top = *static_cast<void **>(link);
    release(context, link);
  }
}

} // extern "C"
} // namespace ompjit::device
