; A sum has the same accumulators whether or not its loop gets lanes.
; RUN: %lanes --cpu=x86-64-v4 %s | FileCheck %s

; CHECK-LABEL: @in_registers(
; CHECK-NOT: alloca
; CHECK: phi <32 x double>
; CHECK: fadd <32 x double>
define double @in_registers(ptr %b, i64 %n) {
entry:
  %first = call double @ompjit.reduction.start.0(double 1.0, double 0.0)
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %sum = phi double [%first, %entry], [%sum.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x.at = getelementptr inbounds double, ptr %b, i64 %i
  %x = load double, ptr %x.at
  %sum.next = fadd double %sum, %x
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  %total = call double @ompjit.reduction.end.0(double %sum, ptr @add)
  ret double %total
}

; CHECK-LABEL: @in_memory(
; CHECK: alloca [32 x double]
; CHECK: and i64 %{{.*}}, 31
define double @in_memory(ptr %b, i64 %n) {
entry:
  %first = call double @ompjit.reduction.start.0(double 1.0, double 0.0)
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %sum = phi double [%first, %entry], [%sum.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x = call double @unknown(ptr %b)
  %sum.next = fadd double %sum, %x
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  %total = call double @ompjit.reduction.end.0(double %sum, ptr @add)
  ret double %total
}

; The accumulators belong to the inner loop, although it has no preheader.
; CHECK-LABEL: @collapsed(
; CHECK-NOT: gather
; CHECK: load <32 x double>
define double @collapsed(ptr %b, i64 %n) {
entry:
  %first = call double @ompjit.reduction.start.0(double 1.0, double 0.0)
  br label %outer
outer:
  %j = phi i64 [0, %entry], [%j.next, %outer.latch]
  %rows = phi double [%first, %entry], [%sum, %outer.latch]
  %j.more = icmp slt i64 %j, %n
  br i1 %j.more, label %inner, label %exit
inner:
  %i = phi i64 [0, %outer], [%i.next, %body]
  %sum = phi double [%rows, %outer], [%sum.next, %body]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %body, label %outer.latch
body:
  %row = mul nsw i64 %j, %n
  %cell = add nsw i64 %row, %i
  %at = getelementptr inbounds double, ptr %b, i64 %cell
  %x = load double, ptr %at
  %sum.next = fadd double %sum, %x
  %i.next = add nsw i64 %i, 1
  br label %inner, !llvm.loop !0
outer.latch:
  %j.next = add nsw i64 %j, 1
  br label %outer, !llvm.loop !1
exit:
  %total = call double @ompjit.reduction.end.0(double %rows, ptr @add)
  ret double %total
}

define internal double @add(double %x, double %y) {
  %sum = fadd double %x, %y
  ret double %sum
}

declare double @unknown(ptr)
declare double @ompjit.reduction.start.0(double, double)
declare double @ompjit.reduction.end.0(double, ptr)

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"ompjit.independent", i32 1}
