// Values pass from the leader to the team, across the team, and back, through a team's variables.
// Each of those three steps needs a barrier, and the kernel has no other.

func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %out = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %seed = arith.constant 5 : i32
  llvm.store %seed, %out : i32, !llvm.ptr
  %map = omp.map.info var_ptr(%out : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %result : !llvm.ptr) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c63 = arith.constant 63 : i32
    %c64 = arith.constant 64 : i32
    %first = llvm.alloca %c64 x i32 : (i32) -> !llvm.ptr
    %second = llvm.alloca %c64 x i32 : (i32) -> !llvm.ptr
    %start = llvm.load %result : !llvm.ptr -> i32
    scf.for %i = %c0 to %c64 step %c1 : i32 {
      %at = llvm.getelementptr %first[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
      llvm.store %start, %at : i32, !llvm.ptr
    }

    omp.parallel {
      omp.wsloop {
        omp.loop_nest (%i) : i32 = (%c0) to (%c64) step (%c1) {
          %at = llvm.getelementptr %first[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
          %old = llvm.load %at : !llvm.ptr -> i32
          %new = arith.addi %old, %i : i32
          llvm.store %new, %at : i32, !llvm.ptr
          omp.yield
        }
      }
      omp.wsloop nowait {
        omp.loop_nest (%i) : i32 = (%c0) to (%c64) step (%c1) {
          %mirror = arith.subi %c63, %i : i32
          %from = llvm.getelementptr %first[%mirror] : (!llvm.ptr, i32) -> !llvm.ptr, i32
          %value = llvm.load %from : !llvm.ptr -> i32
          %to = llvm.getelementptr %second[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
          llvm.store %value, %to : i32, !llvm.ptr
          omp.yield
        }
      }
      omp.terminator
    }

    %total = scf.for %i = %c0 to %c64 step %c1 iter_args(%sum = %c0) -> i32 : i32 {
      %at = llvm.getelementptr %second[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
      %value = llvm.load %at : !llvm.ptr -> i32
      %next = arith.addi %sum, %value : i32
      scf.yield %next : i32
    }
    llvm.store %total, %result : i32, !llvm.ptr
    omp.terminator
  }

  %got = llvm.load %out : !llvm.ptr -> i32
  %want = arith.constant 2336 : i32
  %wrong = arith.cmpi ne, %got, %want : i32
  %status = arith.extui %wrong : i1 to i32
  return %status : i32
}
