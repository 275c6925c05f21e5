// Sharing a loop's iterations out.
#include "lowering/devicelib/Chunks.h"
#include "lowering/devicelib/Team.h"

namespace ompjit::device {
namespace {

/// Where worker `self`'s block starts, when `workers` share `count` iterations evenly.
INLINE inline uint64_t blockStart(uint64_t count, uint64_t self, uint64_t workers) {
  return count / workers * self + min(self, count % workers);
}

/// Selects chunk `index` of a static schedule. False if there is none.
INLINE inline bool selectChunk(Chunks &chunks, uint64_t index, uint64_t workers) {
  uint64_t count = chunks.last - chunks.first;
  if (chunks.size == 0) {
    chunks.begin = chunks.first + blockStart(count, index, workers);
    chunks.end = chunks.first + blockStart(count, index + 1, workers);
    return index < workers;
  }
  uint64_t offset = 0;
  if (__builtin_mul_overflow(index, chunks.size, &offset) || offset >= count)
    return false;
  chunks.begin = chunks.first + offset;
  chunks.end = chunks.begin + min(chunks.size, count - offset);
  return true;
}

INLINE inline bool takeChunk(const Context &context, Chunks &chunks, Schedule schedule) {
  uint64_t *next = &context.shared->nextIteration;
  uint64_t count = chunks.last - chunks.first;
  uint64_t size = chunks.size ? min(chunks.size, count) : 1;
  if (schedule == Schedule::Guided) {
    uint64_t left = count - min(count, __atomic_load_n(next, __ATOMIC_RELAXED));
    uint64_t share = left / (2 * uint64_t(context.threads));
    size = share > size ? share : size;
  }
  uint64_t offset = __atomic_fetch_add(next, size, __ATOMIC_RELAXED);
  chunks.begin = chunks.first + offset;
  chunks.end = chunks.begin + min(size, count - offset);
  return offset < count;
}

INLINE inline uint64_t greatestCommonDivisor(uint64_t left, uint64_t right) {
  while (right) {
    uint64_t rest = left % right;
    left = right;
    right = rest;
  }
  return left;
}

} // namespace

extern "C" {

/// Cuts the next dimension. An outer one takes all the workers if it can keep them evenly busy.
INLINE void ROUTINE(ompjit_cut_block)(const Context &, Block &block, uint64_t extent, bool isLast) {
  uint64_t parts = block.workers;
  if (!isLast && extent / 8 < parts)
    parts = greatestCommonDivisor(parts, extent);
  block.workers /= parts;
  uint64_t part = block.self / block.workers;
  block.self %= block.workers;
  block.begin = blockStart(extent, part, parts);
  block.end = blockStart(extent, part + 1, parts);
}

INLINE void ROUTINE(ompjit_start_chunks)(const Context &context, Chunks &chunks, Schedule schedule,
                                         uint64_t first, uint64_t last, int64_t size) {
  chunks = {.first = first, .last = last, .size = size > 0 ? uint64_t(size) : 0};
  if ((schedule != Schedule::Dynamic && schedule != Schedule::Guided) || context.threads == 1)
    return;
  barrier(context); // An earlier loop may still be using the counter.
  if (context.thread == 0)
    context.shared->nextIteration = 0;
  barrier(context);
}

INLINE bool ROUTINE(ompjit_next_chunk)(const Context &context, Chunks &chunks, Schedule schedule) {
  uint64_t round = chunks.round++;
  if (schedule == Schedule::Distribute)
    return selectChunk(chunks, round * context.teams + context.team, context.teams);
  if (context.threads == 1) {
    chunks.begin = chunks.first;
    chunks.end = chunks.last;
    return round == 0;
  }
  if (schedule == Schedule::Static)
    return selectChunk(chunks, round * context.threads + context.thread, context.threads);
  if (schedule != Schedule::Ordered)
    return takeChunk(context, chunks, schedule);

  barrier(context);
  bool exists = selectChunk(chunks, round, context.threads);
  if (round % context.threads != context.thread)
    chunks.end = chunks.begin;
  return exists;
}

} // extern "C"
} // namespace ompjit::device
