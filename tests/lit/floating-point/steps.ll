; The steps that fix a kernel's and the host's arithmetic, each alone.
; RUN: %ompjit-opt --target=cpu --cpu=x86-64-v3 --run=contract %s | FileCheck %s --check-prefix=FUSED
; RUN: %ompjit-opt --target=cpu --cpu=x86-64 --run=contract %s | FileCheck %s --check-prefix=UNFUSED
; RUN: %ompjit-opt --run=contract-host %s | FileCheck %s --implicit-check-not='call{{.*}}fmuladd' \
; RUN:   --implicit-check-not=contract --check-prefix=SETTLED
; RUN: %ompjit-opt --target=cpu --run=pin-math %s | FileCheck %s --check-prefix=PINNED
; RUN: %ompjit-opt --target=sm_90 --run=pin-math %s | FileCheck %s --check-prefix=PINNED
; RUN: %ompjit-opt --run=pin-math-host %s | FileCheck %s --check-prefix=PINNED
; RUN: %ompjit-opt --target=sim --run=math %s | FileCheck %s --check-prefix=ROUTINE
; RUN: %ompjit-opt --run=math-host,lower-math-host %s | FileCheck %s --check-prefix=ROUTINE
; RUN: %ompjit-opt --run=math-host %s | FileCheck %s --check-prefix=OFFERED
; RUN: %ompjit-opt --run=routines-host %s | FileCheck %s --check-prefix=ROUTINES

; FUSED: call double @llvm.fma.f64(double %a, double %b, double %c)
; UNFUSED: fmul double %a, %b
; UNFUSED-NEXT: fadd double
; SETTLED: @sum(
define double @sum(double %a, double %b, double %c) {
  %product = fmul contract double %a, %b
  %sum = fadd contract double %product, %c
  ret double %sum
}

; PINNED-LABEL: @constant(
; PINNED-NEXT: call double @sin(double 1.0
; ROUTINE-LABEL: @constant(
; ROUTINE: call {{.*}}@{{math.sin.v1f64|Sleef_cinz_sind1_u10purec}}
; OFFERED: call double @ompjit.math.sin.v1f64(double 1.{{.*}} #[[FORMS:[0-9]+]]
; OFFERED: #[[FORMS]] = {{.*}}(ompjit.math.sin.v2f64)
define double @constant() {
  %y = call double @llvm.sin.f64(double 1.0)
  ret double %y
}

; PINNED-LABEL: @powers(
; PINNED-NEXT: %[[SQUARE:.*]] = fmul double %x, %x
; PINNED-NEXT: %[[FOURTH:.*]] = fmul double %[[SQUARE]], %[[SQUARE]]
; PINNED-NEXT: %[[SIXTH:.*]] = fmul double %[[SQUARE]], %[[FOURTH]]
; PINNED-NEXT: @llvm.arithmetic.fence.f64(double %[[SIXTH]])
; PINNED: declare double @sin(double) #[[PURE:[0-9]+]]
; PINNED: #[[PURE]] = { nobuiltin
define double @powers(double %x, i32 %n) {
  %square = call double @llvm.pow.f64(double %x, double 2.0)
  %sixth = call double @llvm.powi.f64.i32(double %square, i32 3)
  %y = call double @llvm.powi.f64.i32(double %sixth, i32 %n)
  ret double %y
}

; ROUTINES-LABEL: define double @serial(
; ROUTINES: call double @cabs(
define double @serial(double %x) {
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 0, ptr @region)
  %y = call double @cabs(double %x, double %x)
  ret double %y
}

; ROUTINES-LABEL: define void @region(
; ROUTINES: call double @__ompjit_any_cabs(
define void @region(ptr %at) {
  %x = load double, ptr %at
  %y = call double @cabs(double %x, double %x)
  store double %y, ptr %at
  ret void
}

declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
declare double @cabs(double, double)
