; SLEEF's routines serve the body, the tail, a loop without lanes and an invariant call.
; RUN: %lanes --cpu=x86-64-v4 %s | FileCheck %s
; RUN: %lanes --cpu=x86-64-v3 %s | FileCheck %s --check-prefix=AVX2
; RUN: %lanes --cpu=x86-64 %s | FileCheck %s --check-prefix=SSE2

; CHECK-LABEL: @vector(
; CHECK-NOT: @erf
; CHECK: call <8 x double> @Sleef_finz_erfd8_u10avx512f
; CHECK-NOT: @erf
; AVX2: call <4 x double> @Sleef_finz_erfd4_u10avx2
; SSE2: call <2 x double> @Sleef_cinz_erfd2_u10sse2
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
; CHECK: call double @Sleef_finz_erfd1_u10purecfma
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
; CHECK: call double @Sleef_finz_erfd1_u10purecfma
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
