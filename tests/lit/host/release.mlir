// Every way out of every construct releases each private copy once, cancellation included.
// RUN: env OMP_CANCELLATION=true OMP_NUM_THREADS=4 ompjit run %s --device cpu
// RUN: env OMP_CANCELLATION=true OMP_NUM_THREADS=1 ompjit run %s --device cpu -O0
// RUN: env OMP_CANCELLATION=true OMP_NUM_THREADS=7 timeout 60 ompjit run %s --device cpu
// RUN: env OMP_CANCELLATION=false OMP_NUM_THREADS=3 ompjit run %s --device cpu

llvm.func @omp_get_cancellation() -> i32
llvm.func @omp_get_thread_num() -> i32
llvm.func @exit(i32)

// Counters: inits, deallocs, and bodies that ran past a cancellation.
llvm.mlir.global internal @counters(dense<0> : tensor<3xi32>) : !llvm.array<3 x i32>

func.func private @count(%which: i32) {
  %one = arith.constant 1 : i32
  %all = llvm.mlir.addressof @counters : !llvm.ptr
  %at = llvm.getelementptr %all[%which] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %old = llvm.atomicrmw add %at, %one monotonic : !llvm.ptr, i32
  return
}

// Exits with `code` unless copies were made and all released, and `cancels` skipped the rest.
func.func private @audit(%code: i32, %cancels: i1) {
  %zero = arith.constant 0 : i32
  %all = llvm.mlir.addressof @counters : !llvm.ptr
  %counts = llvm.load %all : !llvm.ptr -> !llvm.array<3 x i32>
  %none = llvm.mlir.zero : !llvm.array<3 x i32>
  llvm.store %none, %all : !llvm.array<3 x i32>, !llvm.ptr
  %inits = llvm.extractvalue %counts[0] : !llvm.array<3 x i32>
  %deallocs = llvm.extractvalue %counts[1] : !llvm.array<3 x i32>
  %late = llvm.extractvalue %counts[2] : !llvm.array<3 x i32>
  %setting = llvm.call @omp_get_cancellation() : () -> i32
  %enabled = arith.cmpi ne, %setting, %zero : i32
  %mustSkip = arith.andi %enabled, %cancels : i1
  %skipped = arith.cmpi eq, %late, %zero : i32
  %wrongPath = arith.xori %mustSkip, %skipped : i1
  %unused = arith.cmpi eq, %inits, %zero : i32
  %leaked = arith.cmpi ne, %inits, %deallocs : i32
  %miscounted = arith.ori %unused, %leaked : i1
  %wrong = arith.ori %miscounted, %wrongPath : i1
  scf.if %wrong {
    llvm.call @exit(%code) : (i32) -> ()
  }
  return
}

omp.private {type = private} @counted : i32 init {
^bb0(%original: !llvm.ptr, %copy: !llvm.ptr):
  %inits = arith.constant 0 : i32
  func.call @count(%inits) : (i32) -> ()
  omp.yield(%copy : !llvm.ptr)
} dealloc {
^bb0(%copy: !llvm.ptr):
  %deallocs = arith.constant 1 : i32
  func.call @count(%deallocs) : (i32) -> ()
  omp.yield
}

func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %late = arith.constant 2 : i32
  %n = arith.constant 50 : i32
  %yes = arith.constant true
  %no = arith.constant false
  %v = llvm.alloca %one x i32 : (i32) -> !llvm.ptr

  omp.teams private(@counted %v -> %p1 : !llvm.ptr) {
    omp.distribute private(@counted %v -> %p2 : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%zero) to (%n) step (%one) {
        func.call @count(%late) : (i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  %code1 = arith.constant 1 : i32
  func.call @audit(%code1, %no) : (i32, i1) -> ()

  omp.parallel allocate(%one : i32 -> %v : !llvm.ptr) private(@counted %v -> %p3 : !llvm.ptr) {
    omp.single private(@counted %v -> %p4 : !llvm.ptr) {
      func.call @count(%late) : (i32) -> ()
      omp.terminator
    }
    omp.simd private(@counted %v -> %p5 : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%zero) to (%n) step (%one) {
        func.call @count(%late) : (i32) -> ()
        omp.yield
      }
    }
    omp.loop bind(parallel) private(@counted %v -> %p6 : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%zero) to (%n) step (%one) {
        func.call @count(%late) : (i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  %code2 = arith.constant 2 : i32
  func.call @audit(%code2, %no) : (i32, i1) -> ()

  omp.parallel private(@counted %v -> %p7 : !llvm.ptr) {
    %me = llvm.call @omp_get_thread_num() : () -> i32
    %first = arith.cmpi eq, %me, %zero : i32
    omp.cancel cancellation_construct_type(parallel) if(%first)
    omp.wsloop private(@counted %v -> %p8 : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%zero) to (%n) step (%one) {
        omp.yield
      }
    }
    func.call @count(%late) : (i32) -> ()
    omp.terminator
  }
  %code3 = arith.constant 3 : i32
  func.call @audit(%code3, %yes) : (i32, i1) -> ()

  omp.parallel private(@counted %v -> %p9 : !llvm.ptr) {
    omp.wsloop private(@counted %v -> %p10 : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%zero) to (%n) step (%one) {
        omp.cancel cancellation_construct_type(loop)
        func.call @count(%late) : (i32) -> ()
        omp.yield
      }
    }
    omp.cancel cancellation_construct_type(parallel)
    func.call @count(%late) : (i32) -> ()
    omp.terminator
  }
  %code4 = arith.constant 4 : i32
  func.call @audit(%code4, %yes) : (i32, i1) -> ()

  omp.parallel {
    omp.wsloop private(@counted %v -> %p11 : !llvm.ptr) {
      omp.loop_nest (%i) : i32 = (%zero) to (%n) step (%one) {
        omp.cancel cancellation_construct_type(loop)
        omp.yield
      }
    }
    omp.wsloop {
      omp.loop_nest (%i) : i32 = (%zero) to (%n) step (%one) {
        omp.cancellation_point cancellation_construct_type(loop)
        func.call @count(%late) : (i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  %code5 = arith.constant 5 : i32
  func.call @audit(%code5, %no) : (i32, i1) -> ()

  omp.parallel {
    omp.sections private(@counted %v -> %p12 : !llvm.ptr) {
      omp.section {
      ^bb0(%mine: !llvm.ptr):
        omp.cancel cancellation_construct_type(sections)
        func.call @count(%late) : (i32) -> ()
        omp.terminator
      }
      omp.section {
      ^bb0(%mine: !llvm.ptr):
        omp.cancel cancellation_construct_type(sections)
        func.call @count(%late) : (i32) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %code6 = arith.constant 6 : i32
  func.call @audit(%code6, %yes) : (i32, i1) -> ()

  omp.parallel {
    omp.single {
      omp.taskgroup {
        omp.taskloop num_tasks(%n : i32) private(@counted %v -> %p13 : !llvm.ptr) {
          omp.loop_nest (%i) : i32 = (%zero) to (%n) step (%one) {
            omp.cancel cancellation_construct_type(taskgroup)
            func.call @count(%late) : (i32) -> ()
            omp.yield
          }
        }
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %code7 = arith.constant 7 : i32
  func.call @audit(%code7, %yes) : (i32, i1) -> ()
  return %zero : i32
}
