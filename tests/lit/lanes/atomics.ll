; Relaxed additions gather in a cache, unless the loop could see them.
; RUN: %lanes --cpu=x86-64-v4 %s | FileCheck %s

; CHECK-LABEL: @combined(
; CHECK: call void @__ompjit_any_ompjit_claim_i32
define void @combined(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %bin.at = getelementptr inbounds i64, ptr %b, i64 %i
  %bin = load i64, ptr %bin.at
  %count = getelementptr inbounds i32, ptr %a, i64 %bin
  %old = atomicrmw add ptr %count, i32 1 monotonic
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @may_be_read(
; CHECK-NOT: claim
; CHECK: atomicrmw add ptr %{{.*}}, i32 1
define void @may_be_read(ptr %a, ptr %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %bin.at = getelementptr inbounds i64, ptr %b, i64 %i
  %bin = load i64, ptr %bin.at
  %count = getelementptr inbounds i32, ptr %a, i64 %bin
  %old = atomicrmw add ptr %count, i32 1 monotonic
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @ordered(
; CHECK-NOT: alloca
; CHECK: atomicrmw add ptr %{{.*}}, i32 1 seq_cst
define void @ordered(ptr noalias %a, ptr noalias %b, i64 %n) {
entry:
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  %bin.at = getelementptr inbounds i64, ptr %b, i64 %i
  %bin = load i64, ptr %bin.at
  %count = getelementptr inbounds i32, ptr %a, i64 %bin
  %old = atomicrmw add ptr %count, i32 1 seq_cst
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
