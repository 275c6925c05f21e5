; The order and the blocking of a nest.
; RUN: %lanes --cpu=x86-64-v4 %s | FileCheck %s

; CHECK-LABEL: @interchanged(
; CHECK-NOT: gather
; CHECK: load <32 x double>
define void @interchanged(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  br label %j.test
j.test:
  %j = phi i64 [0, %i.body], [%j.next, %j.latch]
  %j.more = icmp slt i64 %j, %n
  br i1 %j.more, label %j.body, label %i.latch
j.body:
  %cell.row = mul nsw i64 %j, %n
  %cell = add nsw i64 %cell.row, %i
  %x.at = getelementptr inbounds double, ptr %b, i64 %cell
  %x = load double, ptr %x.at
  %a.to = getelementptr inbounds double, ptr %a, i64 %cell
  store double %x, ptr %a.to
  br label %j.latch
j.latch:
  %j.next = add nsw i64 %j, 1
  br label %j.test, !llvm.loop !1
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @jammed(
; CHECK: chunk
; CHECK: uniform:
; CHECK-COUNT-4: phi <32 x double>
define void @jammed(ptr %a, ptr %b, ptr %c, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  br label %j.test
j.test:
  %j = phi i64 [0, %i.body], [%j.next, %j.latch]
  %j.more = icmp slt i64 %j, %n
  br i1 %j.more, label %j.body, label %i.latch
j.body:
  br label %k.test
k.test:
  %k = phi i64 [0, %j.body], [%k.next, %k.latch]
  %sum = phi double [0.0, %j.body], [%sum.next, %k.latch]
  %k.more = icmp slt i64 %k, %n
  br i1 %k.more, label %k.body, label %done
k.body:
  %left.row = mul nsw i64 %k, %n
  %left = add nsw i64 %left.row, %j
  %right.row = mul nsw i64 %i, %n
  %right = add nsw i64 %right.row, %k
  %x.at = getelementptr inbounds double, ptr %b, i64 %left
  %x = load double, ptr %x.at
  %y.at = getelementptr inbounds double, ptr %c, i64 %right
  %y = load double, ptr %y.at
  %term = fmul double %x, %y
  %sum.next = fadd double %sum, %term
  br label %k.latch
k.latch:
  %k.next = add nsw i64 %k, 1
  br label %k.test
done:
  %cell.row = mul nsw i64 %i, %n
  %cell = add nsw i64 %cell.row, %j
  %a.to = getelementptr inbounds double, ptr %a, i64 %cell
  store double %sum, ptr %a.to
  br label %j.latch
j.latch:
  %j.next = add nsw i64 %j, 1
  br label %j.test, !llvm.loop !1
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @proven(
; CHECK: @llvm.masked.store
define void @proven(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x.at = getelementptr inbounds double, ptr %b, i64 %i
  %x = load double, ptr %x.at
  %y = fneg double %x
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %y, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test
exit:
  ret void
}

; CHECK-LABEL: @dependent(
; CHECK-NOT: x double>
; CHECK: ret void
define void @dependent(ptr %a, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x.at = getelementptr inbounds double, ptr %a, i64 %i
  %x = load double, ptr %x.at
  %y = fneg double %x
  %after = add nsw i64 %i, 1
  %a.to = getelementptr inbounds double, ptr %a, i64 %after
  store double %y, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test
exit:
  ret void
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"ompjit.independent", i32 1}
