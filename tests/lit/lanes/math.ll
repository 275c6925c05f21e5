; A formula stands in each loop, with lanes or without. A call outside a loop shares one copy.
; Processors without fused instructions call SLEEF.
; RUN: %lanes --cpu=x86-64-v4 %s | FileCheck %s --implicit-check-not=@erf
; RUN: %lanes --cpu=x86-64-v3 %s | FileCheck %s --check-prefix=AVX2
; RUN: %lanes --cpu=x86-64 %s | FileCheck %s --check-prefix=SSE2

; CHECK-LABEL: @vector(
; CHECK: call <8 x double> @llvm.x86.avx512.vpermi2var.pd.512
; Four registers at a time hide its latency.
; CHECK: call <32 x double> @llvm.fma
; AVX2-LABEL: @vector(
; AVX2-NOT: @llvm.x86.avx512
; AVX2: @math.table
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
; CHECK: @math.table
; CHECK: call double @llvm.fma.f64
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
; CHECK: call double @math.erf.v1f64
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

; A sine and a cosine reduce their argument once, and a rarer function comes from SLEEF.
; CHECK-LABEL: @shared(
; CHECK: fmul double %{{.*}}, -5.000000e-01
; CHECK-NOT: fmul double %{{.*}}, -5.000000e-01
; CHECK: call double @Sleef_finz_atanhd1_u10purecfma
define void @shared(ptr %at) {
entry:
  br label %body
body:
  %x = load volatile double, ptr %at
  %sine = call double @llvm.sin.f64(double %x)
  %cosine = call double @llvm.cos.f64(double %x)
  %sum = fadd double %sine, %cosine
  %y = call double @atanh(double %sum)
  call void @unknown(double %y)
  br label %body
}

; A Bessel function is called for each lane, and the rest of the loop keeps its vectors.
; CHECK-LABEL: @bessel(
; CHECK-DAG: call double @jn(
; CHECK-DAG: call <{{[0-9]+}} x double> @llvm.fma
define void @bessel(ptr %a, i32 %order, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.body]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %at = getelementptr inbounds double, ptr %a, i64 %i
  %x = load double, ptr %at
  %wave = call double @jn(i32 %order, double %x)
  %decay = call double @llvm.exp.f64(double %wave)
  %y = call double @llvm.sin.f64(double %decay)
  store double %y, ptr %at
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !1
exit:
  ret void
}

; Lanes whose logarithm is dropped get an argument that is not slow.
; CHECK-LABEL: @guarded(
; CHECK: select <{{[0-9]+}} x i1> %{{.*}}, <{{[0-9]+}} x double> %{{.*}}, <{{[0-9]+}} x double> splat (double 5.000000e-01)
define void @guarded(ptr %a) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.body]
  %i.more = icmp slt i64 %i, 256
  br i1 %i.more, label %i.body, label %exit
i.body:
  %at = getelementptr inbounds double, ptr %a, i64 %i
  %x = load double, ptr %at
  %log = call double @llvm.log.f64(double %x)
  %product = fmul double %x, %log
  %positive = fcmp ogt double %x, 0.0
  %y = select i1 %positive, double %product, double 0.0
  store double %y, ptr %at
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !3
exit:
  ret void
}

declare double @jn(i32, double)
declare double @atanh(double)
declare double @erf(double)
declare void @unknown(double)

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!3 = distinct !{!3, !2}
!2 = !{!"ompjit.independent", i32 1}
