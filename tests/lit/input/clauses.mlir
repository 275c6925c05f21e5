// Every op and clause that docs/constructs.md accepts, on the host and in a kernel. Each body adds
// one to a counter, and the totals must be right. constructs.test checks that none is missing, for
// which an op and its clauses must stand on one line.
//
// RUN: ompjit run %s --device cpu | FileCheck %s
// RUN: ompjit run %s --device sim | FileCheck %s
// RUN: ompjit emit %s --target sm_90 -o %t
// RUN: ompjit emit %s --target gfx90a -o %t

llvm.func @printI64(i64)
llvm.func @printNewline()
llvm.func @omp_fulfill_event(i64)

omp.critical.declare @lock hint(contended)
omp.private {type = private} @mine : i64
omp.private {type = firstprivate} @copied : i64 init { ^bb0(%from: !llvm.ptr, %to: !llvm.ptr): omp.yield(%to : !llvm.ptr) } copy { ^bb0(%from: !llvm.ptr, %to: !llvm.ptr): %v = llvm.load %from : !llvm.ptr -> i64 llvm.store %v, %to : i64, !llvm.ptr omp.yield(%to : !llvm.ptr) } dealloc { ^bb0(%copy: !llvm.ptr): omp.yield }
omp.declare_reduction @sum : i64 init { ^bb0(%mold: i64): %zero = llvm.mlir.constant(0) : i64 omp.yield(%zero : i64) } combiner { ^bb0(%a: i64, %b: i64): %c = llvm.add %a, %b : i64 omp.yield(%c : i64) } atomic { ^bb0(%a: !llvm.ptr, %b: !llvm.ptr): %v = llvm.load %b : !llvm.ptr -> i64 %old = llvm.atomicrmw add %a, %v monotonic : !llvm.ptr, i64 omp.yield }
omp.declare_reduction @byref : !llvm.ptr attributes {byref_element_type = i64} alloc { %one = llvm.mlir.constant(1) : i64 %p = llvm.alloca %one x i64 : (i64) -> !llvm.ptr omp.yield(%p : !llvm.ptr) } init { ^bb0(%mold: !llvm.ptr, %p: !llvm.ptr): %zero = llvm.mlir.constant(0) : i64 llvm.store %zero, %p : i64, !llvm.ptr omp.yield(%p : !llvm.ptr) } combiner { ^bb0(%a: !llvm.ptr, %b: !llvm.ptr): %v = llvm.load %b : !llvm.ptr -> i64 %old = llvm.atomicrmw add %a, %v monotonic : !llvm.ptr, i64 omp.yield(%a : !llvm.ptr) } cleanup { ^bb0(%p: !llvm.ptr): omp.yield } data_ptr_ptr { ^bb0(%p: !llvm.ptr): omp.yield(%p : !llvm.ptr) }
omp.declare_mapper @whole : i64 {
^bb0(%x: !llvm.ptr):
  %m = omp.map.info var_ptr(%x : !llvm.ptr, i64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.declare_mapper.info map_entries(%m : !llvm.ptr)
}
llvm.mlir.global internal @own(0 : i64) : i64

llvm.func internal @add(%counter: !llvm.ptr) {
  %one = llvm.mlir.constant(1) : i64
  %old = llvm.atomicrmw add %counter, %one monotonic : !llvm.ptr, i64
  llvm.return
}

llvm.func internal @assign(%to: !llvm.ptr, %from: !llvm.ptr) {
  %v = llvm.load %from : !llvm.ptr -> i64
  llvm.store %v, %to : i64, !llvm.ptr
  llvm.return
}

// Prints the counter and clears it.
llvm.func internal @show(%counter: !llvm.ptr) {
  %zero = llvm.mlir.constant(0) : i64
  %v = llvm.atomicrmw xchg %counter, %zero monotonic : !llvm.ptr, i64
  llvm.call @printI64(%v) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

// 4 + 4 + 4 + 4 + 16 + 4 + 4 + 4 + 4 + 4 = 52
llvm.func internal @loops(%c: !llvm.ptr) {
  %0 = llvm.mlir.constant(0) : i64
  %1 = llvm.mlir.constant(1) : i64
  %2 = llvm.mlir.constant(2) : i64
  %4 = llvm.mlir.constant(4) : i64
  %step = llvm.mlir.constant(1 : i32) : i32
  %yes = llvm.mlir.constant(true) : i1
  %x = llvm.alloca %1 x i64 : (i64) -> !llvm.ptr
  %y = llvm.alloca %1 x i64 : (i64) -> !llvm.ptr
  llvm.store %0, %y : i64, !llvm.ptr
  omp.parallel num_threads(%2 : i64) {
    omp.wsloop allocate(%1 : i64 -> %x : !llvm.ptr) nowait order(concurrent) schedule(dynamic = %2 : i64) private(@mine %x -> %p : !llvm.ptr) reduction(@sum %c -> %r : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.yield }
    }
    omp.barrier
    omp.wsloop linear(%y = %step : !llvm.ptr) ordered(0) {
      omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) {
        omp.ordered.region { llvm.call @add(%c) : (!llvm.ptr) -> () omp.terminator }
        omp.yield
      }
    } {linear_var_types = [i64]}
    omp.wsloop ordered(1) {
      omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) {
        %before = llvm.sub %i, %1 : i64
        omp.ordered depend_type(dependsink) depend_vec(%before : i64) {doacross_num_loops = 1 : i64}
        llvm.call @add(%c) : (!llvm.ptr) -> ()
        omp.ordered depend_type(dependsource) depend_vec(%i : i64) {doacross_num_loops = 1 : i64}
        omp.yield
      }
    }
    omp.loop bind(parallel) order(concurrent) private(@mine %x -> %p : !llvm.ptr) reduction(@sum %c -> %r : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.yield }
    }
    omp.wsloop {
      omp.loop_nest (%i, %j) : i64 = (%0, %0) to (%4, %4) step (%1, %1) collapse(2) tiles(3, 2) { llvm.call @add(%c) : (!llvm.ptr) -> () omp.yield }
    }
    omp.workshare nowait {
      omp.workshare.loop_wrapper {
        omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) { llvm.call @add(%c) : (!llvm.ptr) -> () omp.yield }
      }
      omp.terminator
    }
    omp.terminator
  }
  omp.simd aligned(%c : !llvm.ptr -> 8 : i64) if(%yes) linear(%y = %step : !llvm.ptr) nontemporal(%c : !llvm.ptr) order(concurrent) safelen(4) simdlen(2) private(@mine %x -> %p : !llvm.ptr) reduction(@sum %c -> %r : !llvm.ptr) {
    omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) {
      omp.ordered.region par_level_simd { llvm.call @add(%r) : (!llvm.ptr) -> () omp.terminator }
      omp.yield
    }
  } {linear_var_types = [i64]}
  omp.parallel num_threads(%2 : i64) {
    omp.wsloop reduction(mod: inscan, @sum %c -> %r : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) {
        llvm.call @add(%r) : (!llvm.ptr) -> ()
        omp.scan inclusive(%r : !llvm.ptr)
        omp.yield
      }
    }
    omp.terminator
  }
  omp.simd reduction(mod: inscan, @sum %c -> %r : !llvm.ptr) {
    omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) {
      omp.scan exclusive(%r : !llvm.ptr)
      llvm.call @add(%r) : (!llvm.ptr) -> ()
      omp.yield
    }
  }
  %loop = omp.new_cli
  %grid = omp.new_cli
  %tile = omp.new_cli
  omp.canonical_loop(%loop) %i : i64 in range(%4) { llvm.call @add(%c) : (!llvm.ptr) -> () omp.terminator }
  omp.tile (%grid, %tile) <- (%loop) sizes(%2 : i64)
  omp.unroll_heuristic(%tile)
  llvm.return
}

// 1 + 2 + 1 + 1 + 1 + 1 + 1 + 1 = 9
llvm.func internal @regions(%c: !llvm.ptr) {
  %0 = llvm.mlir.constant(0) : i64
  %1 = llvm.mlir.constant(1) : i64
  %2 = llvm.mlir.constant(2) : i64
  %yes = llvm.mlir.constant(true) : i1
  %no = llvm.mlir.constant(false) : i1
  %x = llvm.alloca %1 x i64 : (i64) -> !llvm.ptr
  %y = llvm.alloca %1 x i64 : (i64) -> !llvm.ptr
  llvm.store %0, %x : i64, !llvm.ptr
  omp.allocate_dir (%y : !llvm.ptr) align(64) allocator(%1)
  omp.parallel allocate(%1 : i64 -> %x : !llvm.ptr) if(%yes) num_threads(%2 : i64) proc_bind(close) private(@copied %x -> %own : !llvm.ptr) reduction(byref @byref %c -> %r : !llvm.ptr) {
    omp.masked filter(%0 : i64) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.terminator }
    omp.sections allocate(%1 : i64 -> %y : !llvm.ptr) nowait private(@mine %y -> %p : !llvm.ptr) reduction(@sum %x -> %s : !llvm.ptr) {
      omp.section { ^bb0(%p0: !llvm.ptr, %s0: !llvm.ptr): llvm.call @add(%r) : (!llvm.ptr) -> () omp.terminator }
      omp.section { ^bb0(%p1: !llvm.ptr, %s1: !llvm.ptr): llvm.call @add(%r) : (!llvm.ptr) -> () omp.terminator }
      omp.terminator
    }
    omp.single allocate(%1 : i64 -> %y : !llvm.ptr) nowait private(@mine %y -> %p : !llvm.ptr) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.terminator }
    omp.single copyprivate(%own -> @assign : !llvm.ptr) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.terminator }
    omp.master {
      omp.critical(@lock) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.terminator }
      omp.terminator
    }
    omp.flush
    omp.cancel cancellation_construct_type(parallel) if(%no)
    omp.cancellation_point cancellation_construct_type(parallel)
    omp.terminator
  }
  omp.atomic.read %y = %c hint(uncontended) memory_order(acquire) : !llvm.ptr, !llvm.ptr, i64
  llvm.call @add(%y) : (!llvm.ptr) -> ()
  %more = llvm.load %y : !llvm.ptr -> i64
  omp.atomic.write %c = %more hint(uncontended) memory_order(release) : !llvm.ptr, i64
  omp.atomic.update hint(uncontended) memory_order(seq_cst) %c : !llvm.ptr { ^bb0(%old: i64): %new = llvm.add %old, %1 : i64 omp.yield(%new : i64) }
  omp.atomic.capture hint(uncontended) memory_order(seq_cst) {
    omp.atomic.update %c : !llvm.ptr { ^bb0(%old: i64): %new = llvm.add %old, %1 : i64 omp.yield(%new : i64) }
    omp.atomic.read %y = %c : !llvm.ptr, !llvm.ptr, i64
  }
  llvm.return
}

// 1 + 4 + 4 = 9
llvm.func internal @tasks(%c: !llvm.ptr) {
  %0 = llvm.mlir.constant(0) : i64
  %1 = llvm.mlir.constant(1) : i64
  %2 = llvm.mlir.constant(2) : i64
  %4 = llvm.mlir.constant(4) : i64
  %yes = llvm.mlir.constant(true) : i1
  %x = llvm.alloca %1 x i64 : (i64) -> !llvm.ptr
  omp.taskgroup allocate(%1 : i64 -> %c : !llvm.ptr) task_reduction(@sum %c -> %g : !llvm.ptr) {
    omp.task allocate(%1 : i64 -> %x : !llvm.ptr) depend(taskdependout -> %x : !llvm.ptr) final(%yes) if(%yes) mergeable priority(%1 : i64) untied in_reduction(@sum %g -> %r : !llvm.ptr) private(@mine %x -> %p : !llvm.ptr) {
      omp.taskyield
      llvm.call @add(%r) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.taskwait depend(taskdependin -> %x : !llvm.ptr) nowait
    omp.taskloop allocate(%1 : i64 -> %x : !llvm.ptr) final(%yes) grainsize(%2 : i64) if(%yes) mergeable nogroup priority(%1 : i64) untied in_reduction(@sum %g -> %r : !llvm.ptr) private(@mine %x -> %p : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.yield }
    }
    omp.terminator
  }
  omp.taskloop num_tasks(%2 : i64) reduction(@sum %c -> %r : !llvm.ptr) {
    omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.yield }
  }
  llvm.return
}

// 4 + 1 = 5
llvm.func internal @league(%c: !llvm.ptr) {
  %0 = llvm.mlir.constant(0) : i64
  %1 = llvm.mlir.constant(1) : i64
  %2 = llvm.mlir.constant(2) : i64
  %4 = llvm.mlir.constant(4) : i64
  %yes = llvm.mlir.constant(true) : i1
  %x = llvm.alloca %1 x i64 : (i64) -> !llvm.ptr
  omp.teams allocate(%1 : i64 -> %x : !llvm.ptr) if(%yes) num_teams(to %2 : i64) thread_limit(%1 : i64) private(@mine %x -> %own : !llvm.ptr) reduction(@sum %c -> %r : !llvm.ptr) {
    omp.distribute allocate(%1 : i64 -> %own : !llvm.ptr) dist_schedule_static dist_schedule_chunk_size(%1 : i64) order(concurrent) private(@mine %own -> %p : !llvm.ptr) {
      omp.loop_nest (%i) : i64 = (%0) to (%4) step (%1) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.yield }
    }
    omp.terminator
  }
  omp.teams {
    omp.workdistribute { llvm.call @add(%c) : (!llvm.ptr) -> () omp.terminator }
    omp.terminator
  }
  llvm.return
}

// What only the host may do. 1 + 1 + 1 + 1 + 1 + 1 = 6
llvm.func internal @host(%c: !llvm.ptr) {
  %0 = llvm.mlir.constant(0) : i64
  %1 = llvm.mlir.constant(1) : i64
  %device = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %yes = llvm.mlir.constant(true) : i1
  %x = llvm.alloca %1 x i64 : (i64) -> !llvm.ptr
  %pointer = llvm.alloca %1 x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %c, %pointer : !llvm.ptr, !llvm.ptr

  %global = llvm.mlir.addressof @own : !llvm.ptr
  %own = omp.threadprivate %global : !llvm.ptr -> !llvm.ptr
  llvm.call @add(%own) : (!llvm.ptr) -> ()
  llvm.call @assign(%c, %own) : (!llvm.ptr, !llvm.ptr) -> ()
  omp.task detach(%x : !llvm.ptr) { llvm.call @add(%c) : (!llvm.ptr) -> () omp.terminator }
  %event = llvm.load %x : !llvm.ptr -> i64
  llvm.call @omp_fulfill_event(%event) : (i64) -> ()
  omp.taskwait

  %all = omp.map.bounds lower_bound(%0 : i64) upper_bound(%0 : i64) extent(%1 : i64)
  %to = omp.map.info var_ptr(%c : !llvm.ptr, i64) map_clauses(to) capture(ByRef) bounds(%all) -> !llvm.ptr
  %both = omp.map.info var_ptr(%c : !llvm.ptr, i64) map_clauses(tofrom) capture(ByRef) mapper(@whole) -> !llvm.ptr
  %from = omp.map.info var_ptr(%c : !llvm.ptr, i64) map_clauses(from) capture(ByRef) -> !llvm.ptr
  %release = omp.map.info var_ptr(%c : !llvm.ptr, i64) map_clauses(from) capture(ByRef) -> !llvm.ptr
  omp.target_enter_data depend(taskdependinout -> %c : !llvm.ptr) device(%device : i32) if(%yes) map_entries(%to : !llvm.ptr) nowait
  omp.target allocate(%1 : i64 -> %x : !llvm.ptr) depend(taskdependinout -> %c : !llvm.ptr) device(%device : i32) if(%yes) nowait thread_limit(%one : i32) host_eval(%one -> %teams : i32) map_entries(%both -> %d : !llvm.ptr) private(@mine %x -> %p : !llvm.ptr) {
    omp.teams num_teams(to %teams : i32) { llvm.call @add(%d) : (!llvm.ptr) -> () omp.terminator }
    omp.terminator
  }
  omp.target_update depend(taskdependinout -> %c : !llvm.ptr) device(%device : i32) if(%yes) map_entries(%from : !llvm.ptr) nowait
  omp.target_exit_data depend(taskdependinout -> %c : !llvm.ptr) device(%device : i32) if(%yes) map_entries(%release : !llvm.ptr) nowait
  omp.taskwait

  %data = omp.map.info var_ptr(%pointer : !llvm.ptr, i64) map_clauses(tofrom) capture(ByRef) var_ptr_ptr(%pointer : !llvm.ptr) -> !llvm.ptr
  %holder = omp.map.info var_ptr(%pointer : !llvm.ptr, !llvm.ptr) map_clauses(to) capture(ByRef) members(%data : [0] : !llvm.ptr) -> !llvm.ptr
  omp.target map_entries(%holder -> %h, %data -> %unused : !llvm.ptr, !llvm.ptr) {
    %d = llvm.load %h : !llvm.ptr -> !llvm.ptr
    llvm.call @add(%d) : (!llvm.ptr) -> ()
    omp.terminator
  }

  %mapped = omp.map.info var_ptr(%c : !llvm.ptr, i64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  %address = omp.map.info var_ptr(%c : !llvm.ptr, i64) map_clauses(return_param) capture(ByRef) -> !llvm.ptr
  %value = omp.map.info var_ptr(%pointer : !llvm.ptr, !llvm.ptr) map_clauses(return_param) capture(ByRef) -> !llvm.ptr
  omp.target_data device(%device : i32) if(%yes) map_entries(%mapped : !llvm.ptr) use_device_addr(%address -> %there : !llvm.ptr) use_device_ptr(%value -> %translated : !llvm.ptr) {
    %resident = omp.map.info var_ptr(%there : !llvm.ptr, i64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
    omp.target ompx_bare has_device_addr(%resident -> %d : !llvm.ptr) {
      %single = llvm.mlir.constant(1 : i32) : i32
      omp.teams num_teams(to %single : i32) thread_limit(%single : i32) { llvm.call @add(%d) : (!llvm.ptr) -> () omp.terminator }
      omp.terminator
    }
    %raw = omp.map.info var_ptr(%translated : !llvm.ptr, !llvm.ptr) map_clauses(is_device_ptr) capture(ByRef) -> !llvm.ptr
    omp.target is_device_ptr(%raw : !llvm.ptr) has_device_addr(%raw -> %h : !llvm.ptr) {
      %d = llvm.load %h : !llvm.ptr -> !llvm.ptr
      llvm.call @add(%d) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  %block = omp.target_allocmem %device : i32, i64
  omp.target_freemem %device, %block : i32, i64
  llvm.return
}

llvm.func internal @shared(%c: !llvm.ptr) {
  llvm.call @loops(%c) : (!llvm.ptr) -> ()
  llvm.call @regions(%c) : (!llvm.ptr) -> ()
  llvm.call @tasks(%c) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @main() {
  %0 = llvm.mlir.constant(0) : i64
  %1 = llvm.mlir.constant(1) : i64
  %c = llvm.alloca %1 x i64 : (i64) -> !llvm.ptr
  llvm.store %0, %c : i64, !llvm.ptr

  // CHECK: {{^}}6{{$}}
  llvm.call @host(%c) : (!llvm.ptr) -> ()
  llvm.call @show(%c) : (!llvm.ptr) -> ()
  // CHECK-NEXT: {{^}}75{{$}}
  llvm.call @shared(%c) : (!llvm.ptr) -> ()
  llvm.call @league(%c) : (!llvm.ptr) -> ()
  llvm.call @show(%c) : (!llvm.ptr) -> ()

  // CHECK-NEXT: {{^}}74{{$}}
  %m = omp.map.info var_ptr(%c : !llvm.ptr, i64) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%m -> %d : !llvm.ptr) {
    llvm.call @shared(%d) : (!llvm.ptr) -> ()
    omp.terminator
  }
  omp.target map_entries(%m -> %d : !llvm.ptr) {
    %k0 = llvm.mlir.constant(0) : i64
    %k1 = llvm.mlir.constant(1) : i64
    %k4 = llvm.mlir.constant(4) : i64
    %limit = llvm.mlir.constant(2 : i32) : i32
    %yes = llvm.mlir.constant(true) : i1
    %x = llvm.alloca %k1 x i64 : (i64) -> !llvm.ptr
    omp.teams allocate(%k1 : i64 -> %x : !llvm.ptr) if(%yes) num_teams(to %limit : i32) thread_limit(%limit : i32) private(@mine %x -> %own : !llvm.ptr) reduction(@sum %d -> %r : !llvm.ptr) {
      omp.distribute allocate(%k1 : i64 -> %own : !llvm.ptr) dist_schedule_static order(concurrent) private(@mine %own -> %p : !llvm.ptr) {
        omp.loop_nest (%i) : i64 = (%k0) to (%k4) step (%k1) { llvm.call @add(%r) : (!llvm.ptr) -> () omp.yield }
      }
      omp.terminator
    }
    omp.terminator
  }
  llvm.call @show(%c) : (!llvm.ptr) -> ()
  llvm.return
}
