// Two things that LLVM's own translation gets wrong: a write to a scalar that is captured by copy
// stays in the region, and a section with a stride is mapped to its last element.
llvm.func @main() -> i32 {
  %0 = llvm.mlir.constant(0) : i64
  %1 = llvm.mlir.constant(1) : i64
  %10 = llvm.mlir.constant(10) : i64
  %90 = llvm.mlir.constant(90) : i64
  %100 = llvm.mlir.constant(100) : i64
  %seven = llvm.mlir.constant(7 : i32) : i32
  %a = llvm.alloca %100 x i32 : (i64) -> !llvm.ptr
  %x = llvm.alloca %1 x i32 : (i64) -> !llvm.ptr
  %last = llvm.getelementptr %a[90] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %seven, %x : i32, !llvm.ptr
  llvm.store %seven, %last : i32, !llvm.ptr

  %tenths = omp.map.bounds lower_bound(%0 : i64) upper_bound(%90 : i64) extent(%100 : i64) stride(%10 : i64)
  %ma = omp.map.info var_ptr(%a : !llvm.ptr, !llvm.array<100 x i32>) map_clauses(tofrom) capture(ByRef) bounds(%tenths) -> !llvm.ptr
  %mx = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(implicit) capture(ByCopy) -> !llvm.ptr
  omp.target map_entries(%ma -> %da, %mx -> %dx : !llvm.ptr, !llvm.ptr) {
    %element = llvm.getelementptr %da[90] : (!llvm.ptr) -> !llvm.ptr, i32
    %old = llvm.load %element : !llvm.ptr -> i32
    %scalar = llvm.load %dx : !llvm.ptr -> i32
    %product = llvm.mul %old, %scalar : i32
    llvm.store %product, %element : i32, !llvm.ptr
    llvm.store %product, %dx : i32, !llvm.ptr
    omp.terminator
  }

  %expected = llvm.mlir.constant(42 : i32) : i32
  %product = llvm.load %last : !llvm.ptr -> i32
  %scalar = llvm.load %x : !llvm.ptr -> i32
  %difference = llvm.sub %product, %scalar : i32
  %status = llvm.xor %difference, %expected : i32
  llvm.return %status : i32
}
