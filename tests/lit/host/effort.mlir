// Only code that may run long is optimised.
// RUN: %ompjit-opt %s --after=optimise-host | FileCheck %s

func.func private @count() -> index
func.func private @work()

// CHECK: Function Attrs: noinline optnone
// CHECK-NEXT: define void @once
func.func @once() {
  func.call @work() : () -> ()
  return
}

// CHECK-NOT: optnone
// CHECK: define void @often
func.func @often() {
  func.call @work() : () -> ()
  return
}

// CHECK-NOT: optnone
// CHECK: define void @forTheEmbedder
func.func @forTheEmbedder() {
  func.call @work() : () -> ()
  return
}

// CHECK-NOT: optnone
// CHECK: define void @main
func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %n = func.call @count() : () -> index
  func.call @once() : () -> ()
  scf.for %i = %0 to %n step %1 {
    func.call @often() : () -> ()
  }
  return
}
