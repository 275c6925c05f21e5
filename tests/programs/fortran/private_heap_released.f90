! Private allocatables and run-time sized variables are released on every path out: the kernels
! allocate far more in all than any device's heap holds.
module big_locals
  implicit none
contains
  integer function ends(n, early)
    !$omp declare target
    integer, intent(in) :: n
    logical, intent(in) :: early
    real(8) :: cells(n)
    cells(1) = 1
    cells(n) = 2
    ends = 1
    if (early) return
    ends = int(cells(1) + cells(n))
  end function
end module

program private_heap_released
  use big_locals
  implicit none
  integer, parameter :: rounds = 3000
  real(8), allocatable :: work(:)
  integer :: total, length, i, j

  length = 100000
  total = 0
  !$omp target map(tofrom: total)
  do i = 1, 10*rounds
    total = total + ends(length, mod(i, 2) == 0)
  end do
  !$omp end target
  if (total /= 20*rounds) stop 1

  allocate (work(10*length))
  total = 0
  !$omp target map(tofrom: total)
  do j = 1, rounds
    !$omp parallel do private(work) reduction(+: total) num_threads(2)
    do i = 1, 2
      work(i) = i
      total = total + int(work(i))
    end do
  end do
  !$omp end target
  if (total /= 3*rounds) stop 2
  print '(a)', 'ok'
end program
