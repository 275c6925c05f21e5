; A scratch array gets a copy for each lane. One that outlives the loop forbids lanes.
; RUN: %lanes --cpu=x86-64-v4 %s | FileCheck %s

; CHECK-LABEL: @scratch(
; CHECK: %copies = alloca
; CHECK: fdiv <{{[0-9]+}} x double>
define void @scratch(ptr %a, ptr %b, i64 %m, i64 %n) {
entry:
  %own = alloca [100 x double]
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  br label %k.test
k.test:
  %k = phi i64 [0, %i.body], [%k.next, %k.latch]
  %k.more = icmp slt i64 %k, %m
  br i1 %k.more, label %k.body, label %done
k.body:
  %near = add nsw i64 %i, %k
  %x.at = getelementptr inbounds double, ptr %b, i64 %near
  %x = load double, ptr %x.at
  %r = fdiv double 1.0, %x
  %slot = sub nsw i64 %m, %k
  %spot = mul nsw i64 %slot, %slot
  %own.to = getelementptr inbounds double, ptr %own, i64 %spot
  store double %r, ptr %own.to
  br label %k.latch
k.latch:
  %k.next = add nsw i64 %k, 1
  br label %k.test
done:
  %y.at = getelementptr inbounds double, ptr %own, i64 %m
  %y = load double, ptr %y.at
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %y, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @carried(
; CHECK-NOT: %copies
; CHECK: ret double
define double @carried(ptr %a, ptr %b, i64 %m, i64 %n) {
entry:
  %own = alloca [100 x double]
  br label %i.test
i.test:
  %i = phi i64 [0, %entry], [%i.next, %i.latch]
  %i.more = icmp slt i64 %i, %n
  br i1 %i.more, label %i.body, label %exit
i.body:
  br label %k.test
k.test:
  %k = phi i64 [0, %i.body], [%k.next, %k.latch]
  %k.more = icmp slt i64 %k, %m
  br i1 %k.more, label %k.body, label %done
k.body:
  %near = add nsw i64 %i, %k
  %x.at = getelementptr inbounds double, ptr %b, i64 %near
  %x = load double, ptr %x.at
  %r = fdiv double 1.0, %x
  %slot = sub nsw i64 %m, %k
  %spot = mul nsw i64 %slot, %slot
  %own.to = getelementptr inbounds double, ptr %own, i64 %spot
  store double %r, ptr %own.to
  br label %k.latch
k.latch:
  %k.next = add nsw i64 %k, 1
  br label %k.test
done:
  %y.at = getelementptr inbounds double, ptr %own, i64 %m
  %y = load double, ptr %y.at
  %a.to = getelementptr inbounds double, ptr %a, i64 %i
  store double %y, ptr %a.to
  br label %i.latch
i.latch:
  %i.next = add nsw i64 %i, 1
  br label %i.test, !llvm.loop !0
exit:
  %last = load double, ptr %own
  ret double %last
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"ompjit.independent", i32 1}
