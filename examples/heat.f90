! Heat spreads from the hot edge of a plate. The grids stay on the device for all the steps.
program heat
  implicit none
  integer, parameter :: n = 256, steps = 100
  real(8), allocatable :: old(:, :), new(:, :)
  integer :: step

  allocate (old(0:n + 1, 0:n + 1), source=0d0)
  old(:, 0) = 100
  new = old

  !$omp target data map(tofrom: old) map(to: new)
  do step = 1, steps, 2
    call diffuse(old, new)
    call diffuse(new, old)
  end do
  !$omp end target data

  print '(a, f0.4)', 'mean temperature: ', sum(old(1:n, 1:n))/n**2

contains

  subroutine diffuse(from, to)
    real(8), intent(in) :: from(0:, 0:)
    real(8), intent(inout) :: to(0:, 0:)
    integer :: i, j

    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        to(i, j) = (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))/4
      end do
    end do
  end subroutine
end program
