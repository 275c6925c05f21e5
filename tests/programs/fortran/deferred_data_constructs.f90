! nowait and depend on the data constructs, and deferred kernels that keep the values of the
! iteration that made them, on other threads.
program deferred_data_constructs
  implicit none
  integer :: a(64, 8), j

  a = 0
  !$omp parallel num_threads(3)
  !$omp single
  !$omp target enter data map(to: a) nowait depend(out: a)
  do j = 1, 8
    call fill(a(:, j), j, a)
  end do
  !$omp target update from(a(:, 1:4)) nowait depend(inout: a)
  !$omp target exit data map(from: a) depend(inout: a)
  if (any(a /= spread([(j, j = 1, 8)], 1, 64))) stop 1
  !$omp end single
  !$omp end parallel
contains
  subroutine fill(column, value, whole)
    integer :: column(:), whole(64, 8), i
    integer, value :: value
    !$omp target teams distribute parallel do nowait depend(in: whole)
    do i = 1, size(column)
      column(i) = value
    end do
  end subroutine
end program
