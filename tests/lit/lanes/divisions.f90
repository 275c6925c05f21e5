! Products stand in for some divisions by an unchanging value, and give the same bits.
! RUN: %hlfir %s -o %t.mlir
! RUN: %ompjit-opt --target=cpu --cpu=x86-64-v3 --after=divisions %t.mlir | FileCheck %s --check-prefix=CODE
! RUN: ompjit run --device cpu %s | FileCheck %s

! CODE: @llvm.fma.v{{[0-9]+}}f64
! CHECK: wrong: 0
program divisions
  implicit none
  integer, parameter :: n = 2**18
  real(8), save :: x(n), y(n)
  real(8) :: divisors(9), d
  integer :: i, j, wrong

  call random_number(x)
  ! Whole vectors of each size, from subnormal numbers to infinities, and then some zeros.
  do i = 1, n
    x(i) = (x(i) - 0.5d0)*2d0**((i/124 - 1080)/2)*2d0**((i/124 - 1080)/2)
  end do
  x(n/2:n/2 + 99) = 0
  x(n/2 + 50:n/2 + 99) = -x(n/2 + 50:n/2 + 99)
  divisors = [3d0, 0.1d0, nearest(2d0, -1d0), 7d25, 3d-28, -3d0, 1d300, 1d-310, 1/3d0]
  wrong = 0
  do j = 1, size(divisors)
    d = divisors(j)
    !$omp target teams distribute parallel do map(to: x) map(from: y)
    do i = 1, n
      y(i) = x(i)/d
    end do
    wrong = wrong + count(transfer(y, [0_8]) /= transfer(x/d, [0_8]))
  end do
  print *, 'wrong:', wrong
end program
