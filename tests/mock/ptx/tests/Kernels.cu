// Kernels whose results or faults PtxTest.cpp knows. They use only Clang's builtins, and so need no
// CUDA toolkit.
#include "tests/mock/testing/Formulas.h"

#include <__clang_cuda_builtin_vars.h>

#define KERNEL(name)                                                                               \
  extern "C" __attribute__((global)) void name(const double *in, double *out, int n)
#define SHARED __attribute__((shared))
#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)
#define FORMULAS(name)                                                                             \
  KERNEL(name) { formulas::name(in[THREAD], THREAD, out + THREAD * formulas::mostResults); }

constexpr unsigned allLanes = ~0U;

FORMULAS(exact)
#ifdef HAS_LIBDEVICE
FORMULAS(singleMath)
FORMULAS(doubleMath)
#endif

KERNEL(roundings) {
  double x = in[THREAD];
  float y = x;
  out[THREAD] = __nvvm_div_rp_f(1, y) > __nvvm_div_rm_f(1, y) && __nvvm_add_rp_d(x, 1e-40) > x &&
                __nvvm_d2f_rm(x) < __nvvm_d2f_rp(x) && __nvvm_f2i_rm(y) == __builtin_floorf(y) &&
                __nvvm_d2i_rz(x * 1e20) == (x > 0 ? __INT_MAX__ : -__INT_MAX__ - 1) &&
                __nvvm_mul_rn_ftz_f(y, 1e-41F) == 0;
}

KERNEL(treeSum) {
  extern SHARED double part[];
  part[threadIdx.x] = in[THREAD];
  for (int half = blockDim.x / 2; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    __nvvm_atom_add_gen_d(out, part[0]);
}

KERNEL(warps) {
  int lane = THREAD % 32, scan = lane;
  for (int by = 1; by < 32; by *= 2)
    if (int other = __nvvm_shfl_sync_up_i32(allLanes, scan, by, 0); lane >= by)
      scan += other;
  constexpr int inEights = (32 - 8) << 8 | 31;
  out += 7 * THREAD;
  out[0] = scan;
  out[1] = __nvvm_shfl_sync_bfly_i32(allLanes, lane, 5, 31);
  out[2] = __nvvm_shfl_sync_down_i32(allLanes, lane, 3, inEights);
  out[3] = __nvvm_vote_ballot_sync(allLanes, lane % 3 == 0);
  out[4] = __nvvm_match_any_sync_i32(allLanes, lane / 4);
  out[5] =
      lane % 2 ? __nvvm_redux_sync_add(lane, 0xaaaaaaaa) : __nvvm_redux_sync_max(-lane, 0x55555555);
  out[6] = __nvvm_bar0_popc(lane < 7);
}

DEVICE int lock, arrived;

DEVICE struct {
  alignas(16) __int128_t wide;
  long most;
  unsigned bits;
  int least;
  float sum;
  unsigned short half;
  unsigned turns;
} totals;

/// Clang has no builtin of this width.
DEVICE __int128_t compareAndSwap(__int128_t *address, __int128_t expected, __int128_t value) {
  __int128_t old;
  asm volatile("atom.relaxed.gpu.cas.b128 %0, [%1], %2, %3;"
               : "=q"(old)
               : "l"(address), "q"(expected), "q"(value)
               : "memory");
  return old;
}

KERNEL(atomics) {
  for (__int128_t expected = 0, old;
       (old = compareAndSwap(&totals.wide, expected, expected + (1L << 60))) != expected;)
    expected = old;
  __atomic_fetch_max(&totals.most, long(THREAD) << 32, __ATOMIC_RELAXED);
  __atomic_fetch_or(&totals.bits, 1U << THREAD % 20, __ATOMIC_RELAXED);
  __atomic_fetch_min(&totals.least, -THREAD, __ATOMIC_RELAXED);
  __atomic_fetch_add(&totals.sum, 0.5F, __ATOMIC_RELAXED);
  asm volatile("atom.cas.b16 _, [%0], 0, 77;" ::"l"(&totals.half));
  __nvvm_atom_inc_gen_ui(&totals.turns, 9);
  __nvvm_membar_gl();
  if (__atomic_add_fetch(&arrived, 1, __ATOMIC_RELAXED) != n)
    return;
  __nvvm_membar_gl();
  formulas::store({double(long(totals.wide >> 60)), double(totals.most >> 32), double(totals.bits),
                   double(totals.least), totals.sum, double(totals.half), double(totals.turns)},
                  0, out);
}

#define UNDER_LOCK(name, fence)                                                                    \
  KERNEL(name) {                                                                                   \
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_RELAXED))                                        \
      asm volatile("nanosleep.u32 20;");                                                           \
    asm volatile(fence ::: "memory");                                                              \
    *out += 1;                                                                                     \
    asm volatile(fence ::: "memory");                                                              \
    __atomic_store_n(&lock, 0, __ATOMIC_RELAXED);                                                  \
  }
UNDER_LOCK(locked, "fence.acq_rel.gpu;")
UNDER_LOCK(lockedWithinTeams, "fence.acq_rel.cta;")
UNDER_LOCK(lockedWithoutFences, "")

KERNEL(gridBarrier) {
  if (threadIdx.x == 0) {
    __atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&arrived, __ATOMIC_RELAXED) < gridDim.x)
      continue;
  }
  __syncthreads();
}

KERNEL(pastEnd) { out[THREAD] = in[THREAD + 1]; }
KERNEL(misaligned) { *(double *)((char *)out + n / 256) = 0; }
KERNEL(hostPointer) { *out = *(double *)(0x10000L * n); }
KERNEL(pastShared) {
  SHARED double few[8];
  few[threadIdx.x] = n;
  __syncthreads();
  *out = few[n % 8];
}
KERNEL(endlessRecursion) { *out = formulas::fibonacci(n); }
KERNEL(splitBarrier) {
  if (threadIdx.x % 2)
    asm volatile("bar.sync 0; // Odd lanes.");
  else
    asm volatile("bar.sync 0; // Even lanes.");
}
KERNEL(missingBarrier) {
  SHARED double all[128];
  all[threadIdx.x] = THREAD;
  out[THREAD] = all[127 - threadIdx.x];
}
KERNEL(staleLoad) {
  out[THREAD] = 1;
  asm volatile("ld.global.nc.f64 %0, [%1];" : "=d"(out[n + THREAD]) : "l"(out + THREAD) : "memory");
}
