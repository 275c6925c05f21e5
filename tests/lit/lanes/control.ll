; Branches and inner loops under lanes.
; RUN: %lanes --cpu=x86-64-v4 %s | FileCheck %s

; CHECK-LABEL: @divergent_branch(
; CHECK: fcmp ogt <{{[0-9]+}} x double>
; CHECK: br i1
; CHECK: @llvm.sqrt.v
; CHECK: @llvm.masked.store
define void @divergent_branch(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x.at = getelementptr inbounds double, ptr %b, i64 %i
  %x = load double, ptr %x.at
  %positive = fcmp ogt double %x, 0.0
  br i1 %positive, label %then, label %i.latch
then:
  %root = call double @llvm.sqrt.f64(double %x)
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %root, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @uniform_loop(
; CHECK: phi <32 x double>
; CHECK: fadd <32 x double>
define void @uniform_loop(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  br label %k.test
k.test:
  %k = phi i64 [0, %i.body], [%k.next, %k.latch]
  %sum = phi double [0.0, %i.body], [%sum.next, %k.latch]
  %k.more = icmp slt i64 %k, %n
  br i1 %k.more, label %k.body, label %done
k.body:
  %near = add nsw i64 %i, %k
  %term.at = getelementptr inbounds double, ptr %b, i64 %near
  %term = load double, ptr %term.at
  %sum.next = fadd double %sum, %term
  br label %k.latch
k.latch:
  %k.next = add nsw i64 %k, 1
  br label %k.test
done:
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %sum, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @divergent_loop(
; CHECK: divergent:
; CHECK: phi <16 x i1>
; CHECK: fmul <16 x double>
define void @divergent_loop(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x.at = getelementptr inbounds double, ptr %b, i64 %i
  %x = load double, ptr %x.at
  br label %again
again:
  %y = phi double [%x, %i.body], [%z, %again]
  %z = fmul double %y, %x
  %small = fcmp olt double %z, 1.0e6
  br i1 %small, label %again, label %done
done:
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %z, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @unknown_call(
; CHECK-NOT: x double>
; CHECK: ret void
define void @unknown_call(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x.at = getelementptr inbounds double, ptr %b, i64 %i
  %x = load double, ptr %x.at
  call void @unknown(double %x)
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

declare void @unknown(double)

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"ompjit.independent", i32 1}
