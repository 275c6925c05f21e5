! A parallel loop that calls a procedure with a loop of its own.
module calls
contains
  subroutine halve(x, y, n)
    !$omp declare target
    real :: x(n), y(n)
    do k = 1, n
      x(k) = y(k) / 2
    end do
  end subroutine
  subroutine columns(a, b, n)
    real :: a(n, n), b(n, n)
    !$omp target teams distribute parallel do
    do j = 1, n
      call halve(a(:, j), b(:, j), n)
    end do
  end subroutine
end module
