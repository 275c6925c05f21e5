// Kernels whose results or faults AmdgpuTest.cpp knows. They use only Clang's builtins, and so need
// none of ROCm's headers.
#include "tests/mock/amdgpu/tests/Ocml.h"
#include "tests/mock/amdgpu/tests/Operations.h"

using namespace operations;

#define KERNEL(name)                                                                               \
  extern "C" __attribute__((global)) void name(const double *in, double *out, int n)
#define SHARED __attribute__((shared))
#define TEAM int(__builtin_amdgcn_workgroup_id_x())
#define IN_TEAM int(__builtin_amdgcn_workitem_id_x())
#define THREAD (TEAM * __builtin_amdgcn_workgroup_size_x() + IN_TEAM)
#define BITS(pointer) ((Uint64 *)(pointer))

DEVICE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL(exact) { formulas::exact(in[THREAD], THREAD, out + THREAD * formulas::mostResults); }

#define DEFINE_OPERATIONS(name, function, realBits)                                                \
  KERNEL(name) { function(BITS(in) + THREAD, {BITS(out) + THREAD * operations::mostResults}); }    \
  KERNEL(name##Uniform) {                                                                          \
    using Constant = const __attribute__((address_space(4))) Uint64;                               \
    Uint64 values[operations::mostResults + 1];                                                    \
    _Pragma("unroll") for (int k = 0; k <= operations::mostResults; ++k) values[k] =               \
        ((Constant *)in)[TEAM + k];                                                                \
    function(values, {BITS(out) + TEAM * operations::mostResults});                                \
  }
OPERATIONS(DEFINE_OPERATIONS)

#define DEFINE_MATH(name, ...)                                                                     \
  KERNEL(name##32) {                                                                               \
    [[maybe_unused]] float x = in[THREAD], y = in[THREAD + 1];                                     \
    out[THREAD] = __ocml_##name##_f32(__VA_ARGS__);                                                \
  }                                                                                                \
  KERNEL(name##64) {                                                                               \
    [[maybe_unused]] double x = in[THREAD], y = in[THREAD + 1];                                    \
    out[THREAD] = __ocml_##name##_f64(__VA_ARGS__);                                                \
  }
#define DEFINE_UNARY(name)                                                                         \
  extern "C" DEVICE float __ocml_##name##_f32(float);                                              \
  extern "C" DEVICE double __ocml_##name##_f64(double);                                            \
  DEFINE_MATH(name, x)
#define DEFINE_BINARY(name)                                                                        \
  extern "C" DEVICE float __ocml_##name##_f32(float, float);                                       \
  extern "C" DEVICE double __ocml_##name##_f64(double, double);                                    \
  DEFINE_MATH(name, x, y)
OCML_UNARY(DEFINE_UNARY)
OCML_BINARY(DEFINE_BINARY)

KERNEL(coordinates) {
  unsigned x = THREAD, width = __builtin_amdgcn_grid_size_x();
  unsigned y = __builtin_amdgcn_workgroup_id_y() * __builtin_amdgcn_workgroup_size_y() +
               __builtin_amdgcn_workitem_id_y();
  unsigned z = __builtin_amdgcn_workgroup_id_z() * __builtin_amdgcn_workgroup_size_z() +
               __builtin_amdgcn_workitem_id_z();
  unsigned number = (z * __builtin_amdgcn_grid_size_y() + y) * width + x;
  out[number] = number;
}

/// Reaches LDS, scratch and global memory by one flat pointer.
DEVICE __attribute__((noinline)) void addTo(double *sum, const double *term) { *sum += *term; }

KERNEL(treeSum) {
  extern SHARED double part[];
  double own = 0;
  addTo(&own, in + THREAD);
  part[IN_TEAM] = own;
  for (int half = __builtin_amdgcn_workgroup_size_x() / 2; half; half /= 2) {
    barrier();
    if (IN_TEAM < half)
      addTo(part + IN_TEAM, part + IN_TEAM + half);
  }
  if (IN_TEAM == 0)
    __scoped_atomic_fetch_add(out, part[0], __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

/// LLVM 22 takes 64 times the stack that this needs.
KERNEL(dynamicStack) {
  int count = THREAD % 9 + 1;
  auto *terms = static_cast<double *>(__builtin_alloca(count * sizeof(double)));
  double sum = 0;
  for (int k = 0; k < count; ++k)
    terms[k] = k + 1;
  for (int k = 0; k < count; ++k)
    addTo(&sum, terms + k);
  out[THREAD] = sum;
}

DEVICE int first = 11, second = 22;
DEVICE int *relocated[] = {&first, &second};
KERNEL(relocations) { out[THREAD] = *relocated[THREAD % 2]; }

KERNEL(waves) {
  int lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)), scan = lane;
  constexpr int shiftRight = 0x110, broadcast15 = 0x142, broadcast31 = 0x143, mirror = 0x140;
  scan += __builtin_amdgcn_update_dpp(0, scan, shiftRight + 1, 15, 15, true);
  scan += __builtin_amdgcn_update_dpp(0, scan, shiftRight + 2, 15, 15, false);
  scan += __builtin_amdgcn_update_dpp(0, scan, shiftRight + 4, 15, 14, false);
  scan += __builtin_amdgcn_update_dpp(0, scan, shiftRight + 8, 15, 12, false);
  scan += __builtin_amdgcn_update_dpp(0, scan, broadcast15, 10, 15, false);
  scan += __builtin_amdgcn_update_dpp(0, scan, broadcast31, 12, 15, false);
  formulas::store({double(scan), double(__builtin_amdgcn_update_dpp(0, lane, mirror, 15, 15, true)),
                   double(__builtin_amdgcn_update_dpp(0, lane, 0b00'01'10'11, 15, 15, true)),
                   double(__builtin_amdgcn_ds_bpermute(4 * (lane + 3), lane)),
                   double(__builtin_amdgcn_ds_permute(4 * (lane + 3), lane)),
                   double(__builtin_amdgcn_ds_swizzle(lane, 5 << 10 | 31)),
                   double(__builtin_amdgcn_ballot_w64(lane % 3 == 0) >> 32),
                   double(lane > 40 ? __builtin_amdgcn_readfirstlane(lane)
                                    : __builtin_amdgcn_readlane(lane, 7))},
                  0, out + 8 * THREAD);
}

/// Instructions that compilers choose only under other settings, or never.
#define ASSEMBLY(text, a, b)                                                                       \
  ({                                                                                               \
    unsigned result = 0xaabbccdd;                                                                  \
    asm volatile(text : "+v"(result) : "v"(a), "v"(b) : "a0", "a1");                               \
    result;                                                                                        \
  })
#define IN_MODE(field, value, usual, text)                                                         \
  "s_setreg_imm32_b32 hwreg(HW_REG_MODE, " field "), " value "\n" text                             \
  "\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, " field "), " usual
KERNEL(modifiers) {
  operations::Results{BITS(out)}(
      ASSEMBLY("v_add_u32_sdwa %0, sext(%1), %2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE "
               "src0_sel:BYTE_2 src1_sel:WORD_1",
               0x00fe0000, 0x00070000),
      ASSEMBLY("v_mov_b32_sdwa %0, %1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", 0x80, 0),
      ASSEMBLY("v_mad_u16 %0, %1, %2, %2 op_sel:[1,0,0,1]", 0x00030000, 5),
      ASSEMBLY("v_add_f32_e64 %0, -|%1|, %2 clamp", -2.0F, 5.0F),
      ASSEMBLY("v_add_f32_e64 %0, %1, %2 mul:4", 1.0F, 2.0F),
      ASSEMBLY(IN_MODE("4, 6", "0x10", "0x3f", "v_add_f32_e64 %0, %1, %2 mul:4"), 1.0F, 2.0F),
      ASSEMBLY(IN_MODE("4, 2", "0", "3", "v_add_f32 %0, %1, %2"), 1, 1),
      ASSEMBLY(IN_MODE("0, 2", "1", "0", "v_add_f32 %0, %1, %2"), 1.0F, 1e-20F),
      ASSEMBLY("v_fma_mixhi_f16 %0, %1, %2, %2 op_sel:[1,0,0] op_sel_hi:[1,0,0]", 0x40000000, 2.0F),
      ASSEMBLY("v_accvgpr_write_b32 a0, %1\nv_accvgpr_mov_b32 a1, a0\nv_accvgpr_read_b32 %0, a1", 9,
               0));
}

struct Totals {
  long most;
  double least;
  unsigned bits, wraps;
  int taken;
  float sum;
  short half;
};
DEVICE Totals totals;
DEVICE int lock, arrived;

DEVICE void update(Totals &totals, int i) {
  constexpr int order = __ATOMIC_RELAXED, scope = __MEMORY_SCOPE_DEVICE;
  [[clang::atomic(no_remote_memory, no_fine_grained_memory, ignore_denormal_mode)]] {
    __scoped_atomic_fetch_max(&totals.most, long(i) << 32, order, scope);
    __scoped_atomic_fetch_min(&totals.least, -i, order, scope);
    __scoped_atomic_fetch_or(&totals.bits, 1U << i % 20, order, scope);
    __builtin_amdgcn_atomic_inc32(&totals.wraps, 99, order, "agent");
    __scoped_atomic_fetch_sub(&totals.taken, i, order, scope);
    __scoped_atomic_fetch_add(&totals.sum, 0.5F, order, scope);
    __scoped_atomic_fetch_sub(&totals.half, 3, order, scope);
  }
}

DEVICE void report(const Totals &totals, double *out) {
  formulas::store({double(totals.most >> 32), totals.least, double(totals.bits),
                   double(totals.wraps), double(totals.taken), totals.sum, double(totals.half)},
                  0, out);
}

KERNEL(globalAtomics) {
  update(totals, THREAD);
  if (__atomic_add_fetch(&arrived, 1, __ATOMIC_ACQ_REL) == n)
    report(totals, out);
}

KERNEL(sharedAtomics) {
  SHARED Totals own;
  if (IN_TEAM == 0)
    own = {};
  barrier();
  update(own, IN_TEAM);
  barrier();
  if (THREAD == 0)
    report(own, out);
}

template <typename T>
DEVICE __attribute__((noinline)) void increment(T *counter) {
  __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

KERNEL(scratchAtomics) {
  int narrow = THREAD;
  short narrower = THREAD;
  increment(&narrow);
  increment(&narrower);
  out[THREAD] = narrow + narrower;
}

template <bool hasFences>
DEVICE void addUnderLock(double *out) {
  while (__scoped_atomic_exchange_n(&lock, 1, hasFences ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED,
                                    __MEMORY_SCOPE_DEVICE))
    __builtin_amdgcn_s_sleep(1);
  asm volatile("" ::: "memory");
  *out += 1;
  asm volatile("" ::: "memory");
  __scoped_atomic_store_n(&lock, 0, hasFences ? __ATOMIC_RELEASE : __ATOMIC_RELAXED,
                          __MEMORY_SCOPE_DEVICE);
}
KERNEL(lockedByWaves) {
  if (THREAD % 64 == 0)
    addUnderLock<true>(out);
}
KERNEL(lockedWithoutFences) {
  if (THREAD % 64 == 0)
    addUnderLock<false>(out);
}
KERNEL(lockedByLanes) { addUnderLock<true>(out); }

KERNEL(missingBarrier) {
  SHARED double all[128];
  all[IN_TEAM] = THREAD;
  out[THREAD] = all[127 - IN_TEAM];
}
KERNEL(pastEnd) { out[THREAD] = in[2 * n + THREAD]; }
KERNEL(pastShared) {
  SHARED double few[8];
  few[2 * IN_TEAM] = n;
  barrier();
  *out = few[n % 8];
}
KERNEL(misaligned) { __atomic_fetch_add((int *)((char *)out + n / 512), 1, __ATOMIC_RELAXED); }
KERNEL(endlessRecursion) { *out = formulas::fibonacci(n); }
KERNEL(trap) { __builtin_trap(); }
KERNEL(wildJump) { ((void (*)())in)(); }
/// The test puts other instructions in the place of this one.
KERNEL(patched) { asm volatile("s_mov_b32 s20, 0x12345678" ::: "s20"); }
