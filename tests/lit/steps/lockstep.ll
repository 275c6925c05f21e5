; The steps for lanes in lockstep, each alone, on wavefronts of both widths.
; RUN: split-file %s %t
; DEFINE: %{amd} = %ompjit-opt --target=gfx90a

; RUN: %{amd} --run=check-barriers %t/uniform.ll > /dev/null
; RUN: %{amd} --run=schedule-lanes %t/uniform.ll | FileCheck %s --check-prefix=LEFT
; LEFT-NOT: ballot

; DEFINE: %{gpu} =
; DEFINE: %{case} =
; DEFINE: %{mend} = not %ompjit-opt --target=%{gpu} --run=check-barriers %t/%{case}.ll 2>&1 \
; DEFINE:     | FileCheck %s --check-prefix=REFUSED && \
; DEFINE:   %ompjit-opt --target=%{gpu} --run=schedule-lanes,check-barriers %t/%{case}.ll \
; DEFINE:     | FileCheck %s --check-prefix=SCHEDULED
; REDEFINE: %{gpu} = gfx90a
; REDEFINE: %{case} = branch
; RUN: %{mend}
; REDEFINE: %{gpu} = gfx1030
; REDEFINE: %{case} = exit
; RUN: %{mend}
; REDEFINE: %{gpu} = gfx1100
; REDEFINE: %{case} = continue
; RUN: %{mend}
; REDEFINE: %{gpu} = gfx1201
; REDEFINE: %{case} = entries
; RUN: %{mend}
; REFUSED: a barrier is left under divergent control
; SCHEDULED-NOT: call void @llvm.amdgcn.s.barrier
; SCHEDULED: end_of_trip:
; SCHEDULED-COUNT-3: call {{.*}} @llvm.amdgcn.ballot
; SCHEDULED: call void @llvm.amdgcn.s.barrier

; RUN: not %{amd} --run=check-barriers %t/stop.ll 2>&1 | FileCheck %s --check-prefix=REFUSED
; RUN: %{amd} --run=stops %t/stop.ll | FileCheck %s --check-prefix=STOP
; STOP-DAG: br label %second
; STOP-DAG: br label %meet
; STOP-NOT: unreachable
; RUN: %{amd} --run=stops,check-barriers %t/stop.ll > /dev/null

; RUN: %{amd} --run=waiting-loops %t/loops.ll | FileCheck %s --check-prefix=WAITS
; WAITS-LABEL: @spins(
; WAITS: call void @ompjit_wait()
; WAITS-LABEL: @looks_under_a_lock(
; WAITS: call void @ompjit_wait()
; WAITS-LABEL: @counts(
; WAITS-NOT: call void @ompjit_wait()

; RUN: %{amd} --run=inline-waits %t/calls.ll | FileCheck %s --check-prefix=INLINED
; INLINED: define void @kernel({{.*}} #[[KERNEL:[0-9]+]]
; INLINED-NEXT: call void @__ompjit_pause
; INLINED: #[[KERNEL]] = {{.*}}"ompjit.lanes_await_lanes"

; RUN: %{amd} --run=own-atomics --own-memory %t/atomics.ll | FileCheck %s --check-prefix=OWN
; OWN: atomicrmw fadd ptr %a, {{.*}} !amdgpu.no.fine.grained.memory
; OWN: atomicrmw fadd ptr %loaded, double 1.{{.*}} align 8{{$}}

; RUN: %{amd} --run=scalar-loads %t/loads.ll | FileCheck %s --check-prefix=LOADS
; LOADS: @kernel(ptr %written, ptr noalias readonly %read,
; LOADS: fence acquire
; LOADS-NEXT: call void asm sideeffect "", "~{memory}"()
; LOADS: store i32 1, ptr %written, align 4, !noalias ![[NONE:[0-9]+]]
; LOADS: ![[NONE]] = !{}

; Lanes on another path may be waiting for this one's value.
; RUN: %{amd} --run=target,optimise %t/shuffle.ll | FileCheck %s --check-prefix=SHUFFLE
; SHUFFLE: call i32 @llvm.amdgcn.ds.bpermute

;--- shuffle.ll
declare i32 @__ompjit_shuffle_down(ptr, i32, i32)
define void @kernel(ptr %place) {
  %unused = call i32 @__ompjit_shuffle_down(ptr null, i32 7, i32 1)
  ret void
}

;--- loads.ll
define void @kernel(ptr noalias %written, ptr noalias readonly %read, i1 %again) {
  fence acquire
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  store i32 1, ptr %written, !noalias !2
  br i1 %again, label %loop, label %done
done:
  ret void
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}

;--- atomics.ll
define void @kernel(ptr %a) {
  atomicrmw fadd ptr %a, double 1.0 monotonic
  %loaded = load ptr, ptr %a
  atomicrmw fadd ptr %loaded, double 1.0 monotonic
  ret void
}

;--- uniform.ll
target triple = "amdgcn-amd-amdhsa"
target datalayout = "A5"
define amdgpu_kernel void @kernel(ptr addrspace(1) %a, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %leads = icmp eq i32 %lane, 0
  br label %header
header:
  %i = phi i32 [0, %entry], [%next, %meet]
  br i1 %leads, label %leader, label %meet
leader:
  store i32 %i, ptr addrspace(1) %a
  br label %meet
meet:
  call void @llvm.amdgcn.s.barrier()
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %header, label %done
done:
  ret void
}

;--- branch.ll
target triple = "amdgcn-amd-amdhsa"
target datalayout = "A5"
define amdgpu_kernel void @kernel() {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %left, label %right
left:
  call void @llvm.amdgcn.s.barrier()
  ret void
right:
  call void @llvm.amdgcn.s.barrier()
  ret void
}

;--- exit.ll
target triple = "amdgcn-amd-amdhsa"
target datalayout = "A5"
define amdgpu_kernel void @kernel() {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @llvm.amdgcn.s.barrier()
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %lane
  br i1 %more, label %loop, label %done
done:
  ret void
}

;--- continue.ll
; Every lane comes to the barrier, but each in another trip.
target triple = "amdgcn-amd-amdhsa"
target datalayout = "A5"
define amdgpu_kernel void @kernel(i1 %again) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop], [0, %meet]
  %next = add i32 %i, 1
  %early = icmp slt i32 %next, %lane
  br i1 %early, label %loop, label %meet
meet:
  call void @llvm.amdgcn.s.barrier()
  br i1 %again, label %loop, label %done
done:
  ret void
}

;--- entries.ll
; The leader and the others enter the cycle at different blocks.
target triple = "amdgcn-amd-amdhsa"
target datalayout = "A5"
define amdgpu_kernel void @kernel(ptr addrspace(1) %a, i1 %again) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %leads = icmp eq i32 %lane, 0
  br i1 %leads, label %leader, label %meet
leader:
  store i32 1, ptr addrspace(1) %a
  br label %meet
meet:
  call void @llvm.amdgcn.s.barrier()
  br i1 %again, label %guard, label %done
guard:
  br i1 %leads, label %leader, label %meet
done:
  ret void
}

;--- stop.ll
target triple = "amdgcn-amd-amdhsa"
target datalayout = "A5"
define amdgpu_kernel void @kernel(ptr addrspace(1) %a) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is3 = icmp eq i32 %lane, 3
  br i1 %is3, label %stop, label %second
second:
  %is5 = icmp eq i32 %lane, 5
  br i1 %is5, label %stop, label %meet
meet:
  call void @llvm.amdgcn.s.barrier()
  ret void
stop:
  %code = phi i32 [3, %entry], [5, %second]
  store i32 %code, ptr addrspace(1) %a
  call void asm sideeffect "s_endpgm", ""()
  unreachable
}

;--- loops.ll
define void @spins(ptr %flag) {
entry:
  br label %loop
loop:
  %seen = load atomic i32, ptr %flag monotonic, align 4
  %unset = icmp eq i32 %seen, 0
  br i1 %unset, label %loop, label %done
done:
  ret void
}

declare i1 @ompjit_lock(i32, i32)
define void @looks_under_a_lock(ptr %flag) {
entry:
  br label %loop
loop:
  call i1 @ompjit_lock(i32 0, i32 0)
  %unset = load i1, ptr %flag
  br i1 %unset, label %loop, label %done
done:
  ret void
}

define void @counts(ptr %flag, ptr %copy, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %seen = load atomic i32, ptr %flag monotonic, align 4
  store i32 %seen, ptr %copy
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

;--- calls.ll
declare void @__ompjit_pause(ptr)
declare i1 @__ompjit_awaits_lane()

define internal void @wait() noinline {
  call i1 @__ompjit_awaits_lane()
  call void @__ompjit_pause(ptr null)
  ret void
}

define void @kernel() {
  call void @wait()
  ret void
}
