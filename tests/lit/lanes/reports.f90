! A loop keeps its lanes in spite of a PRINT or STOP that few iterations reach.
! RUN: ompjit emit --target cpu --stage llvm %s | FileCheck %s --check-prefix=CODE
! RUN: env OMP_NUM_THREADS=1 not ompjit run --device cpu %s 2>&1 | FileCheck %s

! CODE-DAG: fmul <{{[0-9]+}} x double>
! CODE-DAG: fdiv <{{[0-9]+}} x float>

! CHECK:      ahead 1. 6. 1.
! CHECK:      row 70 -70. -140. -210.
! CHECK-NEXT: again -210. -140. -70. 69. -70. 71.
! CHECK-NEXT: quotients 5500.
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
  call look_ahead()
  call rows(real(x))
  call triple(x)
  at(50) = 1000000000
  call triple(abs(x))
contains
  subroutine look_ahead()
    y = 1
    !$omp target teams distribute parallel do num_teams(1) num_threads(1) map(to: x)
    do i = 1, 100
      y(i) = exp(0*x(i)) + 5
      if (x(i) < -10) print *, 'ahead', y(i + 1), y(i:i + 1)
    end do
  end subroutine

  subroutine rows(values)
    real :: values(100), row(3), quotients(100)
    integer :: m
    !$omp target teams distribute parallel do private(row, m) map(from: quotients)
    do i = 1, 100
      row = values(i)*[1, 2, 3]
      if (row(1) < -10) then
        print *, 'row', i, row
        print *, 'again', (row(m), m=3, 1, -1), values(i - 1:i + 1)
      end if
      quotients(i) = 110*row(1)/row(2)
    end do
    print *, 'quotients', sum(quotients)
  end subroutine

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
