! A device function of another file uses an `enter` variable, which has its static initial value on
! the device, two `link` variables, which have what is mapped, and a saved local of its own.
program globals_across_files
  use tables
  implicit none
  integer :: got

  offset = -1
  weights = [10, 20, 30, 40]
  extra = [1000, 2000]
  !$omp target map(to: weights, extra) map(from: got)
  got = weigh(2)
  !$omp end target
  if (got /= 5 + 20 + 2000 + 101) stop 1

  weights = 0
  extra = [1, 2, 3]
  !$omp target data map(to: weights, extra)
  !$omp target map(from: got)
  got = weigh(3)
  !$omp end target
  !$omp end target data
  if (got /= 5 + 0 + 3 + 102) stop 2
  if (weigh(1) /= -1 + 0 + 1 + 101) stop 3
end program
