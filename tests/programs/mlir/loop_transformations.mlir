// Tiled, unrolled and partly collapsed loops visit every point once, in the order of their tiles.
// Fails with 1: omp.tile, 2: a tile of a tile, 3: a loop nest's tiles with bounds from the host,
// 4: a loop nest of which only the outer loop is shared, 5: omp.loop's reduction over teams.

// Folds a point into a checksum that depends on the order.
func.func private @visit(%sum: !llvm.ptr, %i: i32, %j: i32) {
  %ten = arith.constant 10 : i32
  %factor = arith.constant 31 : i32
  %row = arith.muli %i, %ten : i32
  %point = arith.addi %row, %j : i32
  %old = llvm.load %sum : !llvm.ptr -> i32
  %scaled = arith.muli %old, %factor : i32
  %new = arith.addi %scaled, %point : i32
  llvm.store %new, %sum : i32, !llvm.ptr
  return
}

// Gives `status` if it is a failure already, else `code` if the sum is wrong. Clears the sum.
func.func private @expect(%status: i32, %code: i32, %sum: !llvm.ptr, %wanted: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %got = llvm.load %sum : !llvm.ptr -> i32
  llvm.store %zero, %sum : i32, !llvm.ptr
  %right = arith.cmpi eq, %got, %wanted : i32
  %mine = arith.select %right, %zero, %code : i32
  %clean = arith.cmpi eq, %status, %zero : i32
  %result = arith.select %clean, %mine, %status : i32
  return %result : i32
}

func.func private @addProduct(%sum: !llvm.ptr, %i: i32, %j: i32) {
  %product = arith.muli %i, %j : i32
  omp.atomic.update %sum : !llvm.ptr {
  ^bb0(%old: i32):
    %new = arith.addi %old, %product : i32
    omp.yield(%new : i32)
  }
  return
}

omp.declare_reduction @add : i32 init {
^bb0(%mold: i32):
  %zero = arith.constant 0 : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%left: i32, %right: i32):
  %both = arith.addi %left, %right : i32
  omp.yield(%both : i32)
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c5 = arith.constant 5 : i32
  %c20 = arith.constant 20 : i32
  %sum = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c0, %sum : i32, !llvm.ptr
  %map = omp.map.info var_ptr(%sum : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr

  omp.target map_entries(%map -> %s : !llvm.ptr) {
    %two = arith.constant 2 : i32
    %three = arith.constant 3 : i32
    %five = arith.constant 5 : i32
    %rows = omp.new_cli
    %columns = omp.new_cli
    omp.canonical_loop(%rows) %i : i32 in range(%three) {
      omp.canonical_loop(%columns) %j : i32 in range(%five) {
        func.call @visit(%s, %i, %j) : (!llvm.ptr, i32, i32) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.tile <- (%rows, %columns) sizes(%two, %three : i32, i32)
    omp.terminator
  }
  %tiled = arith.constant 170121962 : i32
  %s1 = func.call @expect(%c0, %c1, %sum, %tiled) : (i32, i32, !llvm.ptr, i32) -> i32

  %loop = omp.new_cli
  %tiles = omp.new_cli
  %inTile = omp.new_cli
  %parts = omp.new_cli
  %inPart = omp.new_cli
  omp.canonical_loop(%loop) %i : i32 in range(%c20) {
    func.call @visit(%sum, %c0, %i) : (!llvm.ptr, i32, i32) -> ()
    omp.terminator
  }
  omp.tile (%tiles, %inTile) <- (%loop) sizes(%c3 : i32)
  omp.tile (%parts, %inPart) <- (%inTile) sizes(%c2 : i32)
  omp.unroll_heuristic(%inPart)
  %inOrder = arith.constant 1804121098 : i32
  %s2 = func.call @expect(%s1, %c2, %sum, %inOrder) : (i32, i32, !llvm.ptr, i32) -> i32

  // (1 + ... + 19) squared
  %square = arith.constant 36100 : i32
  omp.target host_eval(%c1 -> %one, %c20 -> %n : i32, i32) map_entries(%map -> %s : !llvm.ptr) {
    omp.teams {
      omp.parallel {
        omp.distribute {
          omp.wsloop {
            omp.loop_nest (%i, %j) : i32 = (%one, %one) to (%n, %n) step (%one, %one) collapse(2) tiles(7) {
              func.call @addProduct(%s, %i, %j) : (!llvm.ptr, i32, i32) -> ()
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      } {omp.composite}
      omp.terminator
    }
    omp.terminator
  }
  %s3 = func.call @expect(%s2, %c3, %sum, %square) : (i32, i32, !llvm.ptr, i32) -> i32

  omp.parallel {
    omp.wsloop {
      omp.loop_nest (%i, %j) : i32 = (%c1, %c1) to (%c20, %c20) step (%c1, %c1) {
        func.call @addProduct(%sum, %i, %j) : (!llvm.ptr, i32, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  %s4 = func.call @expect(%s3, %c4, %sum, %square) : (i32, i32, !llvm.ptr, i32) -> i32

  omp.target host_eval(%c1 -> %one, %c20 -> %n : i32, i32) map_entries(%map -> %s : !llvm.ptr) {
    omp.teams {
      omp.loop reduction(@add %s -> %mine : !llvm.ptr) {
        omp.loop_nest (%i, %j) : i32 = (%one, %one) to (%n, %n) step (%one, %one) collapse(2) {
          %product = arith.muli %i, %j : i32
          %old = llvm.load %mine : !llvm.ptr -> i32
          %new = arith.addi %old, %product : i32
          llvm.store %new, %mine : i32, !llvm.ptr
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  %s5 = func.call @expect(%s4, %c5, %sum, %square) : (i32, i32, !llvm.ptr, i32) -> i32
  return %s5 : i32
}
