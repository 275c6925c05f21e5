// What a kernel cannot do is an error that names it and its line.
// RUN: split-file --leading-lines %s %t
// RUN: not %ompjit-opt %t/call.mlir --target=sm_90 2>&1 | FileCheck %s --check-prefix=CALL
// RUN: not %ompjit-opt %t/call.mlir --target=sim 2>&1 | FileCheck %s --check-prefix=CALL
// RUN: %ompjit-opt %t/call.mlir --target=cpu --stage=llvm | FileCheck %s --check-prefix=HOST
// RUN: not %ompjit-opt %t/wide.mlir --target=gfx90a 2>&1 | FileCheck %s --check-prefix=WIDE
// RUN: not %ompjit-opt %t/call.mlir --target=sm_60 2>&1 | FileCheck %s --check-prefix=OLD
// RUN: env CUDA_HOME=%t not %ompjit-opt %t/math.mlir --target=sm_90 2>&1 | FileCheck %s --check-prefix=MATH

// OLD: sm_60 is not supported: the oldest is sm_70

//--- call.mlir
llvm.func @getpid() -> i32
llvm.func @main() {
  omp.target {
    // CALL: call.mlir:[[@LINE+2]]:{{[0-9]+}}: error: calling 'getpid' is not supported on a GPU
    // HOST: call i32 @getpid()
    %pid = llvm.call @getpid() : () -> i32
    omp.terminator
  }
  llvm.return
}

//--- wide.mlir
llvm.func @square(%host: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, f80) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %x : !llvm.ptr) {
    // WIDE: wide.mlir:[[@LINE+1]]:{{[0-9]+}}: error: floating point wider than 64 bits
    %v = llvm.load %x : !llvm.ptr -> f80
    %w = llvm.fmul %v, %v : f80
    llvm.store %w, %x : f80, !llvm.ptr
    omp.terminator
  }
  llvm.return
}

//--- math.mlir
llvm.func @grow(%host: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, f64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  // MATH: math.mlir:[[@LINE+2]]:{{[0-9]+}}: error: 'exp' needs the GPU's math library
  // MATH: note: libdevice comes with the CUDA toolkit; set CUDA_HOME
  omp.target map_entries(%map -> %x : !llvm.ptr) {
    %v = llvm.load %x : !llvm.ptr -> f64
    %w = llvm.intr.exp(%v) : (f64) -> f64
    llvm.store %w, %x : f64, !llvm.ptr
    omp.terminator
  }
  llvm.return
}
