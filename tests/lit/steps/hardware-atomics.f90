! The atomics that a GPU gets.
! RUN: ompjit emit %s --target sm_90 | FileCheck %s

! The program has other atomics of both complex types, so only a kernel's own step splits a sum.
! RUN: mkdir -p %t.modules && %hlfir %s -o %t.mlir
! RUN: %ompjit-opt %t.mlir --after=complex-sums | grep -c omp.atomic.update | grep -x 6
! RUN: %ompjit-opt %t.mlir --target=sm_90 --after=kernel-complex-sums | grep -c omp.atomic.update | grep -x 7
! RUN: %ompjit-opt %t.mlir --target=gfx90a --stage=llvm --after=swap-loops | FileCheck %s --check-prefix=AMD
! AMD-LABEL: define {{.*}} @bytes
! AMD: load atomic i32, {{.*}} monotonic
! AMD: cmpxchg

! CHECK-LABEL: .entry subtract
! CHECK: {{atom|red}}.global.add.f64
! CHECK-NOT: cas
subroutine subtract(x, v, n)
  real(8) :: x, v(n)
  !$omp target teams distribute parallel do map(x)
  do i = 1, n
    !$omp atomic
    x = x - v(i)
  end do
end subroutine

! No loop starts from a plain load, which would race with the swaps.
! CHECK-LABEL: .entry bytes
! CHECK-NOT: ld{{(.global)?}}.b
! CHECK: ld.relaxed.gpu{{(.global)?}}.b32
! CHECK: cas.b32
subroutine bytes(x, n)
  integer(1) :: x
  !$omp target teams distribute parallel do map(x)
  do i = 1, n
    !$omp atomic
    x = x + 1_1
  end do
end subroutine

! A maximum that is not raised is not written.
! CHECK-LABEL: .entry peak
! CHECK: ld.relaxed.gpu.global.b64
! CHECK: bra
! CHECK: cas.b64
subroutine peak(x, v, n)
  real(8) :: x, v(n)
  !$omp target teams distribute parallel do map(x)
  do i = 1, n
    !$omp atomic
    x = max(x, v(i))
  end do
end subroutine

! No kernel but this one can expect to see the wide number whole. Any could read the narrow one.
! CHECK-LABEL: .entry sums
! CHECK-COUNT-2: {{atom|red}}.global.add.f64
! CHECK-NOT: add.f32
! CHECK: atom.global.exch.b32
subroutine sums(wide, narrow, n)
  complex(8) :: wide
  complex(4) :: narrow
  !$omp target teams distribute parallel do map(wide, narrow)
  do i = 1, n
    !$omp atomic
    wide = wide + cmplx(i, 1, 8)
    !$omp atomic
    narrow = narrow + cmplx(i, 1)
  end do
end subroutine

! CHECK-LABEL: .entry swaps
! CHECK-NOT: {{atom|red}}.global.add
! CHECK: atom.global.exch.b32
! CHECK-NOT: {{atom|red}}.global.add
subroutine swaps(wide, narrow, n)
  complex(8) :: wide
  complex(4) :: narrow
  !$omp target teams distribute parallel do map(wide, narrow)
  do i = 1, n
    !$omp atomic
    wide = wide + 1
    !$omp atomic write
    wide = 0
    !$omp atomic write
    narrow = 0
  end do
end subroutine
