// Functions of one type share a thunk, and one that no embedder can call has none.
// RUN: env OMPJIT_DUMP=call-thunks ompjit run %s --no-cache --device cpu 2>&1 | FileCheck %s --implicit-check-not=wide.call

// CHECK: @second.call = alias {{.*}} @first.call
// CHECK: define void @first.call(ptr %[[FUNCTION:.*]], ptr %{{.*}}, ptr %{{.*}})
// CHECK: %[[RESULT:.*]] = call i1 %[[FUNCTION]](i1 %{{.*}}, double %{{.*}})
// CHECK: zext i1 %[[RESULT]] to i64
func.func @first(%flag: i1, %x: f64) -> i1 { return %flag : i1 }
func.func @second(%flag: i1, %x: f64) -> i1 { return %flag : i1 }
func.func @wide(%x: i128) { return }
func.func @main() { return }
