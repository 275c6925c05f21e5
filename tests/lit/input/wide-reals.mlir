// Decimal constants of f80 and f128 keep the digits and the range that a double lacks.
// RUN: %ompjit-opt %s --after=read | FileCheck %s

// CHECK: dense<[1.000000e-01, -2.500000e+400]>
memref.global constant @table : memref<2xf128> = dense<[0.1, -2.5e400]>

func.func @constants() -> (f80, f128, vector<2xf80>, f64) {
  // CHECK: 1.000000e-01 : f80
  %a = arith.constant 0.1 : f80
  // CHECK: -3.000000e-4000 : f128
  %b = llvm.mlir.constant(-3.0e-4000 : f128) : f128
  // CHECK: dense<[0.699999999999999999989, 1.000000e+00]> : vector<2xf80>
  %c = arith.constant dense<[0.7, 1.0]> : vector<2xf80>
  // CHECK: 1.000000e-01 : f64
  %d = arith.constant 0.1 : f64
  return %a, %b, %c, %d : f80, f128, vector<2xf80>, f64
}
