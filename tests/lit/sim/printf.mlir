// RUN: ompjit run %s --device cpu > %t.cpu
// RUN: ompjit run %s --device sim > %t.sim
// RUN: diff %t.cpu %t.sim
// RUN: FileCheck %s --strict-whitespace < %t.sim

// CHECK: host first
// CHECK-NEXT: -7 f9 4294967289 -5000000000|  1.50|1.5e+00|%|hos|host first  |   -7|A
// CHECK-NEXT: host first
// CHECK-NEXT: A( 1.5, 1.5 )
// CHECK-NEXT: -5000000000
// CHECK-NEXT: host first

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @putchar(i32) -> i32
llvm.mlir.global internal constant @format("%d %hhx %u %ld|%6.2f|%.1e|%%|%.*s|%-12s|%*d|%c\0A\00")
llvm.mlir.global internal constant @words("host first\00")

func.func @main() -> i32 {
  %first = llvm.mlir.addressof @words : !llvm.ptr
  %0 = llvm.call @puts(%first) : (!llvm.ptr) -> i32
  omp.target {
    %format = llvm.mlir.addressof @format : !llvm.ptr
    %words = llvm.mlir.addressof @words : !llvm.ptr
    %int = arith.constant -7 : i32
    %long = arith.constant -5000000000 : i64
    %real = arith.constant 1.5 : f64
    %three = arith.constant 3 : i32
    %five = arith.constant 5 : i32
    %letter = arith.constant 65 : i32
    %1 = llvm.call @printf(%format, %int, %int, %int, %long, %real, %real, %three, %words, %words, %five, %int, %letter)
        vararg(!llvm.func<i32 (ptr, ...)>)
        : (!llvm.ptr, i32, i32, i32, i64, f64, f64, i32, !llvm.ptr, !llvm.ptr, i32, i32, i32) -> i32
    %2 = llvm.call @puts(%words) : (!llvm.ptr) -> i32
    %3 = llvm.call @putchar(%letter) : (i32) -> i32
    %pair = arith.constant dense<1.5> : vector<2xf32>
    vector.print %pair : vector<2xf32>
    vector.print %long : i64
    omp.terminator
  }
  %4 = llvm.call @puts(%first) : (!llvm.ptr) -> i32
  %zero = arith.constant 0 : i32
  return %zero : i32
}
