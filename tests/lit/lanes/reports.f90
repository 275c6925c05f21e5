! A loop keeps its lanes in spite of a PRINT or STOP that few iterations reach.
! RUN: ompjit emit --target cpu --stage llvm %s | FileCheck %s --check-prefix=CODE
! RUN: env OMP_NUM_THREADS=1 not ompjit run --device cpu %s 2>&1 | FileCheck %s

! CODE: fmul <{{[0-9]+}} x double>

! CHECK:      negative 3
! CHECK-NEXT: negative 4
! CHECK-NEXT: negative 70
! CHECK-NEXT: sum 14688.
! CHECK:      STOP: code 7
! CHECK-NOT:  sum
program reports
  implicit none
  real(8) :: x(100), y(100)
  integer :: at(100), i

  x = [(i, i=1, 100)]
  x([3, 4, 70]) = -x([3, 4, 70])
  at = [(i, i=1, 100)]
  call triple(x)
  at(50) = 1000000000
  call triple(abs(x))
contains
  subroutine triple(values)
    real(8) :: values(100)
    !$omp target teams distribute parallel do map(to: at) map(from: y)
    do i = 1, 100
      if (values(i) < 0) print *, 'negative', i
      if (at(i) > 100) stop 7
      y(i) = nint(3*values(at(i))*exp(0*values(i)))
    end do
    print *, 'sum', sum(y)
    flush (6)
  end subroutine
end program
