; Each layout of an access gets its own kind of vector access.
; RUN: %lanes --cpu=x86-64-v4 %s | FileCheck %s
; RUN: %lanes --cpu=x86-64-v3 %s | FileCheck %s --check-prefix=AVX2

; CHECK-LABEL: @contiguous(
; CHECK-DAG: load <32 x double>
; CHECK-DAG: @llvm.masked.store.v8f64
; CHECK-DAG: store <32 x double> {{.*}} !nontemporal
; CHECK-DAG: sfence
; AVX2: load <16 x double>
define void @contiguous(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %x.at = getelementptr inbounds double, ptr %b, i64 %i
  %x = load double, ptr %x.at
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %x, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @reversed(
; CHECK-NOT: gather
; CHECK: {{shufflevector|vector.reverse}}
; CHECK-NOT: gather
define void @reversed(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %back = sub nsw i64 %n, %i
  %x.at = getelementptr inbounds double, ptr %b, i64 %back
  %x = load double, ptr %x.at
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %x, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @fields(
; CHECK-NOT: gather
; CHECK: load <16 x double>
; CHECK-NOT: load <16 x double>
define void @fields(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %even = shl nsw i64 %i, 1
  %odd = add nsw i64 %even, 1
  %x.at = getelementptr inbounds double, ptr %b, i64 %even
  %x = load double, ptr %x.at
  %y.at = getelementptr inbounds double, ptr %b, i64 %odd
  %y = load double, ptr %y.at
  %z = fdiv double %x, %y
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %z, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @clamped(
; CHECK-DAG: load <8 x double>
; CHECK-DAG: @llvm.masked.gather.v8f64
define void @clamped(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %east = add nsw i64 %i, 1
  %inside = call i64 @llvm.smin.i64(i64 %east, i64 %n)
  %x.at = getelementptr inbounds double, ptr %b, i64 %inside
  %x = load double, ptr %x.at
  %y = fdiv double 1.0, %x
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %y, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @narrow_index(
; CHECK-NOT: gather
; CHECK: ret void
define void @narrow_index(ptr %a, ptr %b, i32 %offset, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %short = trunc nsw i64 %i to i32
  %moved = add nsw i32 %short, %offset
  %long = sext i32 %moved to i64
  %x.at = getelementptr inbounds double, ptr %b, i64 %long
  %x = load double, ptr %x.at
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %x, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @wrapping_index(
; CHECK: @llvm.masked.gather
define void @wrapping_index(ptr %a, ptr %b, i32 %offset, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %short = trunc i64 %i to i32
  %moved = add i32 %short, %offset
  %long = sext i32 %moved to i64
  %x.at = getelementptr inbounds double, ptr %b, i64 %long
  %x = load double, ptr %x.at
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %x, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @structure_copy(
; CHECK-NOT: memcpy
; CHECK: load <16 x i64>
define void @structure_copy(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %from = getelementptr inbounds [2 x i64], ptr %b, i64 %i
  %to = getelementptr inbounds [2 x i64], ptr %a, i64 %i
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"ompjit.independent", i32 1}
