#include "lowering/devicelib/AtomicCache.h"
#include "lowering/devicelib/Context.h"

namespace ompjit::device {
namespace {

/// Counts an eviction, and now and then weighs what the cache has saved.
void review(AtomicCache &cache, uint64_t additions) {
  // An eviction costs about as much as three atomic additions, beside those that it makes.
  constexpr uint64_t period = 512, evictionCost = 3, rest = 1 << 17;
  if (++cache.evictions < period)
    return;
  if (additions - cache.reviewedAt < cache.writes + evictionCost * period)
    cache.restsUntil = additions + rest;
  cache.reviewedAt = additions > cache.restsUntil ? additions : cache.restsUntil;
  cache.evictions = cache.writes = 0;
}

/// `Bits` is an integer of the size of `Number`.
template <typename Number, typename Bits>
struct Lines {
  static constexpr unsigned count = AtomicCache::lineBytes / sizeof(Number);
  /// For reals, the zero that changes nothing that it is added to.
  static constexpr Bits nothing = __builtin_bit_cast(Bits, Number(-Number(0)));

  static Bits *in(AtomicCache::Line &line) { return reinterpret_cast<Bits *>(line.bytes); }
  static Bits *memoryOf(uint64_t line) {
    return reinterpret_cast<Bits *>(line
                                    << AtomicCache::lineBits); // NOLINT(performance-no-int-to-ptr)
  }

  static void writeBack(AtomicCache &cache, uint64_t slot) {
    Bits *sums = in(cache.sums[slot]), *memory = memoryOf(cache.lines[slot]);
    uint64_t changed = 0;
#pragma clang loop unroll(full)
    for (unsigned element = 0; element < count; ++element)
      changed |= uint64_t(sums[element] != nothing) << element;
    for (; changed; changed &= changed - 1) {
      unsigned element = __builtin_ctzll(changed);
      ++cache.writes;
      if (!cache.keepsOrder ||
          !__atomic_compare_exchange_n(memory + element, in(cache.first[slot]) + element,
                                       in(cache.latest[slot])[element], /*weak=*/false,
                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        __atomic_fetch_add(reinterpret_cast<Number *>(memory + element),
                           __builtin_bit_cast(Number, sums[element]), __ATOMIC_RELAXED);
    }
  }

  static void claim(AtomicCache &cache, uint64_t slot, uint64_t line, uint64_t additions) {
    if (cache.lines[slot]) {
      writeBack(cache, slot);
      review(cache, additions);
    } else {
      cache.used[cache.usedCount++] = slot;
    }
    cache.lines[slot] = line;
#pragma clang loop unroll(full)
    for (unsigned element = 0; element < count; ++element)
      in(cache.sums[slot])[element] = nothing;
    if (cache.keepsOrder) {
      cache.first[slot] = *reinterpret_cast<AtomicCache::Line *>(memoryOf(line));
      cache.latest[slot] = cache.first[slot];
    }
    // It is then at hand when its turn comes to be written back.
    __builtin_prefetch(memoryOf(line));
  }

  static void flush(AtomicCache &cache) {
    for (uint64_t position = 0; position < cache.usedCount; ++position)
      writeBack(cache, cache.used[position]);
  }
};

} // namespace

#define CACHE_ROUTINES(name, Number, Bits)                                                         \
  [[gnu::noinline]] void ROUTINE(ompjit_claim_##name)(AtomicCache * cache, uint64_t slot,          \
                                                      uint64_t line, uint64_t additions) {         \
    Lines<Number, Bits>::claim(*cache, slot, line, additions);                                     \
  }                                                                                                \
  [[gnu::noinline]] void ROUTINE(ompjit_flush_##name)(AtomicCache * cache) {                       \
    Lines<Number, Bits>::flush(*cache);                                                            \
  }

extern "C" {
CACHE_ROUTINES(i8, uint8_t, uint8_t)
CACHE_ROUTINES(i16, uint16_t, uint16_t)
CACHE_ROUTINES(i32, uint32_t, uint32_t)
CACHE_ROUTINES(i64, uint64_t, uint64_t)
CACHE_ROUTINES(f32, float, uint32_t)
CACHE_ROUTINES(f64, double, uint64_t)
}

} // namespace ompjit::device
