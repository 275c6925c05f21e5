// Clauses that Flang 22 does not emit. The status is the number of the first check that fails.
// RUN: env OMP_NUM_THREADS=4 ompjit run %s --device cpu
// RUN: env OMP_NUM_THREADS=3 ompjit run %s --device cpu -O0

llvm.func @exit(i32)
llvm.func @omp_init_allocator(i64, i32, !llvm.ptr) -> i64

func.func private @expect(%check: i32, %address: !llvm.ptr, %wanted: i32) {
  %got = llvm.load %address : !llvm.ptr -> i32
  %wrong = arith.cmpi ne, %got, %wanted : i32
  scf.if %wrong {
    llvm.call @exit(%check) : (i32) -> ()
  }
  return
}

func.func private @add(%address: !llvm.ptr, %amount: i32) {
  %old = llvm.load %address : !llvm.ptr -> i32
  %new = arith.addi %old, %amount : i32
  llvm.store %new, %address : i32, !llvm.ptr
  return
}

func.func private @addMisalignment(%total: !llvm.ptr, %address: !llvm.ptr) {
  %mask = arith.constant 1023 : i32
  %bits = llvm.ptrtoint %address : !llvm.ptr to i32
  %low = arith.andi %bits, %mask : i32
  func.call @add(%total, %low) : (!llvm.ptr, i32) -> ()
  return
}

omp.private {type = private} @scalar : i32

omp.declare_reduction @sum : i32 init {
^bb0(%mold: i32):
  %zero = arith.constant 0 : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%left: i32, %right: i32):
  %both = arith.addi %left, %right : i32
  omp.yield(%both : i32)
}

func.func @main() -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %2 = arith.constant 2 : i32
  %3 = arith.constant 3 : i32
  %4 = arith.constant 4 : i32
  %100 = arith.constant 100 : i32
  %5050 = arith.constant 5050 : i32
  %x = llvm.alloca %1 x i32 : (i32) -> !llvm.ptr

  // 1: threads and their tasks share one reduction.
  llvm.store %0, %x : i32, !llvm.ptr
  omp.parallel {
    omp.wsloop reduction(mod: task, @sum %x -> %mine : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%0) to (%100) step (%1) {
        func.call @add(%mine, %1) : (!llvm.ptr, i32) -> ()
        omp.task in_reduction(@sum %mine -> %part : !llvm.ptr) {
          func.call @add(%part, %i) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
        omp.yield
      }
    }
    omp.terminator
  }
  func.call @expect(%1, %x, %5050) : (i32, !llvm.ptr, i32) -> ()

  // 2: taskwait waits for the tasks that it depends on.
  llvm.store %0, %x : i32, !llvm.ptr
  omp.parallel {
    omp.masked {
      scf.for %i = %0 to %100 step %1 : i32 {
        omp.task depend(taskdependmutexinoutset -> %x : !llvm.ptr) {
          func.call @add(%x, %1) : (!llvm.ptr, i32) -> ()
          omp.terminator
        }
      }
      omp.taskwait depend(taskdependin -> %x : !llvm.ptr)
      func.call @expect(%2, %x, %100) : (i32, !llvm.ptr, i32) -> ()
      omp.terminator
    }
    omp.terminator
  }

  // 3: each iteration waits for the one before.
  llvm.store %0, %x : i32, !llvm.ptr
  omp.parallel {
    omp.wsloop ordered(1) schedule(static = %1 : i32) {
      omp.loop_nest (%i) : i32 = (%0) to (%100) step (%1) {
        %before = arith.subi %i, %1 : i32
        omp.ordered depend_type(dependsink) depend_vec(%before : i32) {doacross_num_loops = 1}
        func.call @expect(%3, %x, %i) : (i32, !llvm.ptr, i32) -> ()
        func.call @add(%x, %1) : (!llvm.ptr, i32) -> ()
        omp.ordered depend_type(dependsource) depend_vec(%i : i32) {doacross_num_loops = 1}
        omp.yield
      }
    }
    omp.terminator
  }

  // 4: an allocator's alignment, and that of an allocate directive, hold.
  llvm.store %0, %x : i32, !llvm.ptr
  %alignment = llvm.mlir.constant(dense<[2, 1024]> : vector<2xi64>) : vector<2xi64>
  %trait = llvm.alloca %1 x vector<2xi64> : (i32) -> !llvm.ptr
  llvm.store %alignment, %trait : vector<2xi64>, !llvm.ptr
  %defaultSpace = arith.constant 0 : i64
  %allocator = llvm.call @omp_init_allocator(%defaultSpace, %1, %trait) : (i64, i32, !llvm.ptr) -> i64
  %y = llvm.alloca %1 x i32 : (i32) -> !llvm.ptr
  omp.allocate_dir (%y : !llvm.ptr) align(1024)
  func.call @addMisalignment(%x, %y) : (!llvm.ptr, !llvm.ptr) -> ()
  omp.single allocate(%allocator : i64 -> %y : !llvm.ptr) private(@scalar %y -> %copy : !llvm.ptr) {
    func.call @addMisalignment(%x, %copy) : (!llvm.ptr, !llvm.ptr) -> ()
    omp.terminator
  }
  func.call @expect(%4, %x, %0) : (i32, !llvm.ptr, i32) -> ()
  return %0 : i32
}
