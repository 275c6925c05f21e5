! A firstprivate array or record costs no heap, no stack frame and no barrier. One that the threads
! only read is not even copied, whatever its size.
! RUN: ompjit emit %s --target sm_90 \
! RUN:   | FileCheck %s --implicit-check-not=call --implicit-check-not=.local --implicit-check-not=barrier

! CHECK: .entry one_element
subroutine one_element(a, w, n)
  real(8) :: a(n), w(1)
  !$omp target teams distribute parallel do firstprivate(w)
  do i = 1, n
    a(i) = w(1)*a(i)
  end do
end subroutine

! CHECK: .entry any_size
subroutine any_size(a, w, n, m)
  real(8) :: a(n), w(m)
  !$omp target teams distribute parallel do firstprivate(w)
  do i = 1, n
    a(i) = w(1 + mod(i, m))*a(i)
  end do
end subroutine

! CHECK: .entry changed
subroutine changed(a, w, n)
  real(8) :: a(n), w(2)
  !$omp target teams distribute parallel do firstprivate(w)
  do i = 1, n
    w(2) = a(i)
    a(i) = w(1)*w(2)
  end do
end subroutine

! The record travels in the kernel's parameters.
! CHECK: .entry by_value
! CHECK-NOT: ld.global
subroutine by_value(a, line, n)
  type linear
    real(8) :: slope, offset
  end type
  type(linear) :: line
  real(8) :: a(n)
  !$omp target teams distribute parallel do firstprivate(line)
  do i = 1, n
    a(i) = line%slope*i + line%offset
  end do
end subroutine
