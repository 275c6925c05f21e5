// Other releases' spellings load, in the parts of a split file, each of which may define @f.
// RUN: %ompjit-opt %s --after=storage | FileCheck %s

// CHECK: omp.private {type = private} @older : f64 init
// CHECK-NEXT: ^bb0(%{{.*}}: !llvm.ptr, %[[STORAGE:.*]]: !llvm.ptr):
// CHECK: omp.yield(%[[STORAGE]] : !llvm.ptr)
omp.private {type = private} @older : !llvm.ptr alloc {
^bb0(%original: !llvm.ptr):
  %one = llvm.mlir.constant(1 : i32) : i32
  %copy = llvm.alloca %one x f64 : (i32) -> !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
}

llvm.func @f(%x: !llvm.ptr) {
  omp.parallel private(@older %x -> %mine : !llvm.ptr) {
    omp.terminator
  }
  llvm.return
}

// -----

!box = !llvm.struct<(ptr, i64, i32, i8, i8, i8, i8)>

// CHECK: llvm.func internal @f_{{[0-9]+}}(
// CHECK: var_ptr(%{{.*}} : !llvm.ptr, f32) map_clauses(storage) capture(ByRef) var_ptr_ptr(%{{.*}} : !llvm.ptr)
// CHECK: var_ptr(%{{.*}} : !llvm.ptr, !llvm.struct<{{.*}}>) map_clauses(private, attach) capture(ByRef) members(
// CHECK: omp.target map_entries
llvm.func @f(%box: !llvm.ptr) {
  %data = omp.map.info var_ptr(%box : !llvm.ptr, !box) map_clauses(alloc) capture(ByRef)
                       var_ptr_ptr(%box : !llvm.ptr,
                                   f32) -> !llvm.ptr
  %whole = omp.map.info var_ptr(%box : !llvm.ptr, !box) map_clauses(target_param, private, attach) capture(ByRef)
                        var_ptr_ptr(%box : !llvm.ptr, f32) members(%data : [0] : !llvm.ptr) -> !llvm.ptr
  omp.target kernel_type(generic) map_entries(%whole -> %a, %data -> %b : !llvm.ptr, !llvm.ptr) {
    omp.terminator
  }
  llvm.return
}

// -----

// CHECK: llvm.func @printedForAGpu() attributes {omp.declare_target = #omp.declaretarget<device_type = (nohost), capture_clause = (to)>}
// CHECK: llvm.alloca {{.*}} -> !llvm.ptr{{$}}
// CHECK-NOT: addrspacecast
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 5 : ui64>,
                   llvm.target_triple = "amdgcn-amd-amdhsa", omp.is_gpu = true, omp.is_target_device = true} {
  llvm.func @printedForAGpu() attributes {
      omp.declare_target = #omp.declaretarget<device_type = nohost, capture_clause = to>, target_cpu = "gfx90a"} {
    %one = llvm.mlir.constant(1 : i32) : i32
    %stack = llvm.alloca %one x i32 : (i32) -> !llvm.ptr<5>
    %generic = llvm.addrspacecast %stack : !llvm.ptr<5> to !llvm.ptr
    llvm.store %one, %generic : i32, !llvm.ptr
    llvm.return
  }
}
