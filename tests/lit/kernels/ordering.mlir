// LLVM 22 drops the ordering of a read-modify-write on NVPTX, so the kernel must have fences. The
// last team of a reduction would otherwise read stale partial results.
// RUN: ompjit emit %s --target sm_90 | FileCheck %s
// RUN: ompjit emit %programs/mlir/teams_reduction.mlir --target sm_90 | FileCheck %s --check-prefix=LEAGUE

// CHECK: .entry
// CHECK-NOT: fence
// CHECK: {{atom|red}}.global.add
// CHECK: fence.sc.gpu
// CHECK: {{atom|red}}.global.add
// CHECK: fence.acq_rel.gpu

// Several kernels make one PTX module.
// LEAGUE: .version
// LEAGUE-NOT: .version
// LEAGUE: fence.acq_rel.gpu
// LEAGUE: atom.global.add.u32
// LEAGUE: fence.acq_rel.gpu
// LEAGUE-NOT: .version
// LEAGUE: .entry
// LEAGUE-NOT: .version
llvm.func @count(%host: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %x : !llvm.ptr) {
    %one = llvm.mlir.constant(1 : i32) : i32
    omp.atomic.update %x : !llvm.ptr {
    ^bb0(%old: i32):
      %new = llvm.add %old, %one : i32
      omp.yield(%new : i32)
    }
    omp.atomic.update memory_order(seq_cst) %x : !llvm.ptr {
    ^bb0(%old: i32):
      %new = llvm.add %old, %one : i32
      omp.yield(%new : i32)
    }
    omp.terminator
  }
  llvm.return
}
