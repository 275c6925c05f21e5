// Addresses that a GPU cannot use although the memory exists.
// RUN: not ompjit run %s --device sim -e stack 2>&1 | FileCheck %s --check-prefix=STACK
// RUN: not ompjit run %s --device sim -e misaligned 2>&1 | FileCheck %s --check-prefix=MISALIGNED
// RUN: not ompjit run %s --device sim -e null 2>&1 | FileCheck %s --check-prefix=NULL

llvm.func @omp_get_thread_num() -> i32

// Each thread publishes the address of a variable of its own, as an integer.
llvm.func @stack() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %table = llvm.alloca %one x !llvm.array<2 x i64> : (i32) -> !llvm.ptr
  %map = omp.map.info var_ptr(%table : !llvm.ptr, !llvm.array<2 x i64>) map_clauses(from) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %published : !llvm.ptr) {
    %two = llvm.mlir.constant(2 : i32) : i32
    omp.parallel num_threads(%two : i32) {
      %k1 = llvm.mlir.constant(1 : i32) : i32
      %own = llvm.alloca %k1 x i32 : (i32) -> !llvm.ptr
      %thread = llvm.call @omp_get_thread_num() : () -> i32
      %slot = llvm.getelementptr %published[%thread] : (!llvm.ptr, i32) -> !llvm.ptr, i64
      %bits = llvm.ptrtoint %own : !llvm.ptr to i64
      llvm.store %bits, %slot : i64, !llvm.ptr
      omp.barrier
      %first = llvm.load %published : !llvm.ptr -> !llvm.ptr
      // STACK: addresses.mlir:[[@LINE+1]]:7: error: write of 4 bytes on another thread's stack
      llvm.store %thread, %first : i32, !llvm.ptr
      omp.barrier
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

llvm.func @misaligned() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %pair = llvm.alloca %one x !llvm.array<2 x i64> : (i32) -> !llvm.ptr
  %map = omp.map.info var_ptr(%pair : !llvm.ptr, !llvm.array<2 x i64>) map_clauses(from) capture(ByRef) -> !llvm.ptr {name = "pair"}
  omp.target map_entries(%map -> %base : !llvm.ptr) {
    %value = llvm.mlir.constant(1.0 : f64) : f64
    %odd = llvm.getelementptr %base[4] : (!llvm.ptr) -> !llvm.ptr, i8
    llvm.store %value, %odd {alignment = 4} : f64, !llvm.ptr
    %odder = llvm.getelementptr %base[2] : (!llvm.ptr) -> !llvm.ptr, i8
    // MISALIGNED: addresses.mlir:[[@LINE+1]]:5: error: write of 8 bytes in 'pair' at a misaligned address
    llvm.store %value, %odder : f64, !llvm.ptr
    omp.terminator
  }
  llvm.return
}

llvm.func @null() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %cell = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  %none = llvm.mlir.zero : !llvm.ptr
  llvm.store %none, %cell : !llvm.ptr, !llvm.ptr
  %map = omp.map.info var_ptr(%cell : !llvm.ptr, i64) map_clauses(to) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %holder : !llvm.ptr) {
    %pointer = llvm.load %holder : !llvm.ptr -> !llvm.ptr
    %value = llvm.mlir.constant(1 : i32) : i32
    // NULL: addresses.mlir:[[@LINE+1]]:5: error: write of 4 bytes through a null pointer
    llvm.store %value, %pointer : i32, !llvm.ptr
    omp.terminator
  }
  llvm.return
}
