// Maps of memrefs: a strided view with no bounds, then a block by bounds in both orders, and a scalar
// by copy. The host changes every element while they are mapped, so whatever else travelled shows.
// Fails with the number of the case.

!view = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func @sum(%a: memref<4x6xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 4 iter_args(%outer = %zero) -> i32 {
    %row = affine.for %j = 0 to 6 iter_args(%inner = %outer) -> i32 {
      %v = affine.load %a[%i, %j] : memref<4x6xi32>
      %s = arith.addi %inner, %v : i32
      affine.yield %s : i32
    }
    affine.yield %row : i32
  }
  return %total : i32
}

func.func @fill(%a: memref<4x6xi32>, %value: i32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 {
      affine.store %value, %a[%i, %j] : memref<4x6xi32>
    }
  }
  return
}

func.func @expect(%status: i32, %code: i32, %got: i32, %want: i32) -> i32 {
  %same = arith.cmpi eq, %got, %want : i32
  %result = arith.select %same, %status, %code : i32
  return %result : i32
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i3 = arith.constant 3 : i32
  %i6 = arith.constant 6 : i32
  %i8 = arith.constant 8 : i32
  %a = memref.alloc() : memref<4x6xi32>
  %scalar = memref.alloca() : memref<i32>
  memref.store %i3, %scalar[] : memref<i32>

  // Rows 1 and 3, columns 1, 3 and 5. The kernel sets the last of them to the scalar.
  func.call @fill(%a, %i1) : (memref<4x6xi32>, i32) -> ()
  %static = memref.subview %a[1, 1] [2, 3] [2, 2] : memref<4x6xi32> to memref<2x3xi32, strided<[12, 2], offset: 7>>
  %view = memref.cast %static : memref<2x3xi32, strided<[12, 2], offset: 7>> to !view
  %whole = omp.map.info var_ptr(%view : !view, i32) map_clauses(tofrom) capture(ByRef) -> !view
  omp.target_data map_entries(%whole : !view) {
    func.call @fill(%a, %i0) : (memref<4x6xi32>, i32) -> ()
    %again = omp.map.info var_ptr(%view : !view, i32) map_clauses(tofrom) capture(ByRef) -> !view
    %copy = omp.map.info var_ptr(%scalar : memref<i32>, i32) map_clauses(implicit) capture(ByCopy) -> memref<i32>
    omp.target map_entries(%again -> %v, %copy -> %s : !view, memref<i32>) {
      %k1 = arith.constant 1 : index
      %k2 = arith.constant 2 : index
      %value = memref.load %s[] : memref<i32>
      memref.store %value, %v[%k1, %k2] : !view
      %other = arith.addi %value, %value : i32
      memref.store %other, %s[] : memref<i32>
      omp.terminator
    }
    omp.terminator
  }
  %sum1 = func.call @sum(%a) : (memref<4x6xi32>) -> i32
  %s1 = func.call @expect(%i0, %i1, %sum1, %i8) : (i32, i32, i32, i32) -> i32
  %kept = memref.load %scalar[] : memref<i32>
  %s2 = func.call @expect(%s1, %i2, %kept, %i3) : (i32, i32, i32, i32) -> i32

  // Rows 0 and 1, columns 2 to 4: mapped with the bounds in one order, and unmapped in the other.
  func.call @fill(%a, %i1) : (memref<4x6xi32>, i32) -> ()
  %rows = omp.map.bounds lower_bound(%c0 : index) upper_bound(%c1 : index) extent(%c4 : index)
  %columns = omp.map.bounds lower_bound(%c2 : index) upper_bound(%c4 : index) extent(%c6 : index)
  %in = omp.map.info var_ptr(%a : memref<4x6xi32>, i32) map_clauses(to) capture(ByRef) bounds(%columns, %rows) -> memref<4x6xi32>
  omp.target_enter_data map_entries(%in : memref<4x6xi32>)
  func.call @fill(%a, %i0) : (memref<4x6xi32>, i32) -> ()
  %out = omp.map.info var_ptr(%a : memref<4x6xi32>, i32) map_clauses(from) capture(ByRef) bounds(%rows, %columns) -> memref<4x6xi32>
  omp.target_exit_data map_entries(%out : memref<4x6xi32>)
  %sum2 = func.call @sum(%a) : (memref<4x6xi32>) -> i32
  %corner = memref.load %a[%c1, %c4] : memref<4x6xi32>
  %product = arith.muli %sum2, %corner : i32
  %s3 = func.call @expect(%s2, %i3, %product, %i6) : (i32, i32, i32, i32) -> i32
  memref.dealloc %a : memref<4x6xi32>
  return %s3 : i32
}
