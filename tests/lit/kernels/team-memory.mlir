// Which variables go to team memory, and which stay with their thread.
// RUN: %ompjit-opt %s --target=sm_90 --stage=llvm -O0 | FileCheck %s
// RUN: %ompjit-opt %s --target=gfx90a --stage=llvm -O0 | FileCheck %s

!row = !llvm.array<100 x i32>

omp.private {type = private} @private_row : !row
omp.private {type = firstprivate} @first_row : !row copy {
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  %size = llvm.mlir.constant(400 : i64) : i64
  "llvm.intr.memcpy"(%to, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  omp.yield(%to : !llvm.ptr)
}
omp.declare_reduction @add : i32 init {
^bb0(%mold: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %sum = llvm.add %a, %b : i32
  omp.yield(%sum : i32)
}

// Changes an element that no pass can predict, so the variable must exist.
llvm.func @touch(%variable: !llvm.ptr, %index: !llvm.ptr) {
  %i = llvm.load volatile %index : !llvm.ptr -> i32
  %at = llvm.getelementptr %variable[%i] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  llvm.store %i, %at : i32, !llvm.ptr
  %new = llvm.load %variable : !llvm.ptr -> i32
  llvm.store volatile %new, %index : i32, !llvm.ptr
  llvm.return
}

llvm.func @opens_region(%index: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %local = llvm.alloca %one x !row : (i32) -> !llvm.ptr
  omp.parallel {
    llvm.call @touch(%local, %index) : (!llvm.ptr, !llvm.ptr) -> ()
    omp.terminator
  }
  llvm.return
}

// CHECK-LABEL: ModuleID
// CHECK: @team_variable = internal addrspace(3) global [400 x i8]
// CHECK: define {{.*}} @alloca_reached
// CHECK-NOT: alloca [100 x i32]
llvm.func @alloca_reached(%host: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %index : !llvm.ptr) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %row = llvm.alloca %one x !row : (i32) -> !llvm.ptr
    omp.parallel {
      llvm.call @touch(%row, %index) : (!llvm.ptr, !llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

// CHECK-LABEL: ModuleID
// CHECK-NOT: @team_variable
// CHECK: define {{.*}} @named_only_in_private
// CHECK-COUNT-2: alloca [100 x i32]
llvm.func @named_only_in_private(%host: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %index : !llvm.ptr) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %row = llvm.alloca %one x !row : (i32) -> !llvm.ptr
    llvm.call @touch(%row, %index) : (!llvm.ptr, !llvm.ptr) -> ()
    omp.parallel private(@private_row %row -> %mine : !llvm.ptr) {
      llvm.call @touch(%mine, %index) : (!llvm.ptr, !llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

// CHECK-LABEL: ModuleID
// CHECK: @team_variable = internal addrspace(3) global [400 x i8]
// CHECK: define {{.*}} @firstprivate_source
// CHECK: alloca [100 x i32]
// CHECK-NOT: alloca [100 x i32]
llvm.func @firstprivate_source(%host: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %index : !llvm.ptr) {
    %one = llvm.mlir.constant(1 : i32) : i32
    %row = llvm.alloca %one x !row : (i32) -> !llvm.ptr
    llvm.call @touch(%row, %index) : (!llvm.ptr, !llvm.ptr) -> ()
    omp.parallel private(@first_row %row -> %mine : !llvm.ptr) {
      llvm.call @touch(%mine, %index) : (!llvm.ptr, !llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

// Of each pair of private copies, the region reaches the first.
// CHECK-LABEL: ModuleID
// CHECK-COUNT-3: @team_variable{{.*}} = internal addrspace(3) global [400 x i8]
// CHECK-NOT: @team_variable{{.*}} =
// CHECK: define {{.*}} @private_copies
// CHECK-COUNT-3: alloca [100 x i32]
// CHECK-NOT: alloca [100 x i32]
llvm.func @private_copies(%host: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %index : !llvm.ptr)
             private(@private_row %a -> %a1, @private_row %b -> %b1 : !llvm.ptr, !llvm.ptr) {
    %zero = llvm.mlir.constant(0 : i32) : i32
    %one = llvm.mlir.constant(1 : i32) : i32
    %nine = llvm.mlir.constant(9 : i32) : i32
    omp.teams private(@private_row %a1 -> %a2, @private_row %b1 -> %b2 : !llvm.ptr, !llvm.ptr) {
      omp.distribute private(@private_row %a2 -> %a3, @private_row %b2 -> %b3 : !llvm.ptr, !llvm.ptr) {
        omp.loop_nest (%i) : i32 = (%zero) to (%nine) step (%one) {
          llvm.call @touch(%b1, %index) : (!llvm.ptr, !llvm.ptr) -> ()
          llvm.call @touch(%b2, %index) : (!llvm.ptr, !llvm.ptr) -> ()
          llvm.call @touch(%b3, %index) : (!llvm.ptr, !llvm.ptr) -> ()
          omp.parallel {
            llvm.call @touch(%a1, %index) : (!llvm.ptr, !llvm.ptr) -> ()
            llvm.call @touch(%a2, %index) : (!llvm.ptr, !llvm.ptr) -> ()
            llvm.call @touch(%a3, %index) : (!llvm.ptr, !llvm.ptr) -> ()
            omp.terminator
          }
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

// The region writes the first by-copy argument and only reads the second.
// CHECK-LABEL: ModuleID
// CHECK: @team_variable = internal addrspace(3) global [4 x i8]
// CHECK-NOT: @team_variable{{.*}} =
// CHECK: define {{.*}} @by_copy
llvm.func @by_copy(%host: !llvm.ptr, %a: !llvm.ptr, %b: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  %ma = omp.map.info var_ptr(%a : !llvm.ptr, i32) map_clauses(implicit) capture(ByCopy) -> !llvm.ptr
  %mb = omp.map.info var_ptr(%b : !llvm.ptr, i32) map_clauses(implicit) capture(ByCopy) -> !llvm.ptr
  omp.target map_entries(%map -> %out, %ma -> %written, %mb -> %read : !llvm.ptr, !llvm.ptr, !llvm.ptr) {
    omp.parallel {
      omp.single {
        %v = llvm.load %read : !llvm.ptr -> i32
        llvm.store %v, %written : i32, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    %v = llvm.load %written : !llvm.ptr -> i32
    llvm.store %v, %out : i32, !llvm.ptr
    omp.terminator
  }
  llvm.return
}

// The region reduces into the first team variable; only the leader changes the second.
// CHECK-LABEL: ModuleID
// CHECK: @team_variable = internal addrspace(3) global [4 x i8]
// CHECK-NOT: @team_variable{{.*}} =
// CHECK: define {{.*}} @team_reductions
llvm.func @team_reductions(%a: !llvm.ptr, %b: !llvm.ptr) {
  %ma = omp.map.info var_ptr(%a : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  %mb = omp.map.info var_ptr(%b : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%ma -> %da, %mb -> %db : !llvm.ptr, !llvm.ptr) {
    omp.teams reduction(@add %da -> %reached, @add %db -> %alone : !llvm.ptr, !llvm.ptr) {
      %one = llvm.mlir.constant(1 : i32) : i32
      llvm.store %one, %alone : i32, !llvm.ptr
      omp.parallel reduction(@add %reached -> %mine : !llvm.ptr) {
        llvm.store %one, %mine : i32, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

// A device function's variable is the team's when sequential code calls it, and a thread's own when
// parallel code does.
// CHECK-LABEL: ModuleID
// CHECK: @team_variable = internal addrspace(3) global [400 x i8]
// CHECK-NOT: @team_variable{{.*}} =
// CHECK: define {{.*}} @device_function
// CHECK: alloca [100 x i32]
// CHECK-NOT: alloca [100 x i32]
llvm.func @device_function(%host: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %index : !llvm.ptr) {
    llvm.call @opens_region(%index) : (!llvm.ptr) -> ()
    omp.parallel {
      llvm.call @opens_region(%index) : (!llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

// CHECK-LABEL: ModuleID
// CHECK-NOT: @team_variable
// CHECK: define {{.*}} @too_large_or_dynamic
// CHECK-NOT: alloca [100 x i32]
// CHECK-COUNT-2: call {{.*}}arena_allocate
// CHECK: call {{.*}}arena_release
llvm.func @too_large_or_dynamic(%host: !llvm.ptr) {
  %map = omp.map.info var_ptr(%host : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%map -> %index : !llvm.ptr) {
    %many = llvm.mlir.constant(200 : i32) : i32
    %some = llvm.load %index : !llvm.ptr -> i32
    %large = llvm.alloca %many x !row : (i32) -> !llvm.ptr
    %dynamic = llvm.alloca %some x !row : (i32) -> !llvm.ptr
    omp.parallel {
      llvm.call @touch(%large, %index) : (!llvm.ptr, !llvm.ptr) -> ()
      llvm.call @touch(%dynamic, %index) : (!llvm.ptr, !llvm.ptr) -> ()
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
