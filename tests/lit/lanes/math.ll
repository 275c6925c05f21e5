; One routine serves the body, the tail and a loop without lanes.
; RUN: %lanes --cpu=x86-64-v4 %s | FileCheck %s
; RUN: %lanes --cpu=x86-64-v3 %s | FileCheck %s --check-prefix=AVX2

; CHECK-LABEL: @vector(
; CHECK-NOT: @erf
; CHECK-COUNT-3: call <8 x double> @_ZGVeN8v_erf
; AVX2: call <4 x double> @_ZGVdN4v_erf
define void @vector(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x.at = getelementptr inbounds double, ptr %b, i64 %i
  %x = load double, ptr %x.at
  %y = call double @erf(double %x)
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %y, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @scalar(
; CHECK: call <8 x double> @_ZGVeN8v_erf
define void @scalar(ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x.at = getelementptr inbounds double, ptr %b, i64 %i
  %x = load double, ptr %x.at
  %y = call double @erf(double %x)
  call void @unknown(double %y)
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @invariant(
; CHECK: call double @erf
define void @invariant(ptr %a, double %x, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %y = call double @erf(double %x)
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %y, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

declare double @erf(double)
declare void @unknown(double)

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"ompjit.independent", i32 1}
