! The loop that probes a large frame overwrites r11, so it must come before anything is put there.
! A prologue that is moved past the test for an empty loop does not.
! RUN: env OMPJIT_TUNING=loop=2,lanes=8 ompjit emit --target cpu %s | FileCheck %s

! CHECK:     @function
! CHECK-NOT: {{^[[:space:]]+j[a-z]+[[:space:]]}}
! CHECK:     movq %rsp, %r11
subroutine shuffle(a, order, n)
  integer :: n, order(512), i, k
  real(8) :: a(512, n), own(512)
  !$omp target teams distribute private(own)
  do i = 1, n
    own = a(:, i)
    do k = 1, 512
      a(k, i) = own(order(k))
    end do
  end do
end subroutine
