! A long static loop leaves each thread a number of its own, and so a column of work.
module m
  use omp_lib
  implicit none
contains
  subroutine run(a, b, n)
    integer :: n, a(0:n + 1), b(0:n + 1), i
    integer :: work(4, 2048), k, mine
    !$omp target parallel private(mine, k)
    !$omp do schedule(static, 1)
    do i = 1, 2048
      mine = i
    end do
    !$omp do
    do i = 1, n
      do k = 1, 4
        work(k, mine) = a(i) + k
      end do
      b(i) = work(1 + iand(a(i), 3), mine) - 1 - iand(a(i), 3)
    end do
    !$omp end target parallel
  end subroutine
end module
program p
  use m
  implicit none
  integer, parameter :: n = 20000
  integer :: a(0:n + 1), b(0:n + 1), i, again
  do again = 1, 2
    a = [(i, i=0, n + 1)]
    b = 0
    call run(a, b, n)
    if (any(b(1:n) /= a(1:n))) error stop 1
  end do
  print '(a)', 'ok'
end program
