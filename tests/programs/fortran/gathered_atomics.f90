! Atomic additions that a CPU's thread gathers in its cache, on more addresses than that holds.
program gathered_atomics
  implicit none
  integer, parameter :: n = 5000, bins = 70000
  integer :: i, k, place(n)
  integer(2), allocatable :: short(:), short_wanted(:)
  real(4), allocatable :: single(:), single_wanted(:)
  real(8), allocatable :: double(:), double_wanted(:)
  real(8) :: term(n)

  allocate (short(bins), short_wanted(bins), source=1_2)
  allocate (single(bins), single_wanted(bins), source=2.0)
  allocate (double(bins), double_wanted(bins), source=1d15)
  place = [(1 + mod(mod(i, 4500)*7919, bins - 1), i=1, n)]
  term = [(0.1d0*mod(i, 13) - 0.3d0, i=1, n)]

  !$omp target teams distribute parallel do
  do i = 1, n
    !$omp atomic
    short(place(i)) = short(place(i)) + int(mod(i, 3) - 1, 2)
    !$omp atomic
    single(place(i) + 1) = single(place(i) + 1) + mod(i, 5)
  end do

  ! One thread, so each element must round as in a serial loop.
  !$omp target parallel do num_threads(1)
  do i = 1, n
    do k = 0, 1
      !$omp atomic
      double(place(i) + k) = double(place(i) + k) + term(i)
      !$omp atomic
      double(1 + mod(i, 3)) = double(1 + mod(i, 3)) + term(i)
    end do
  end do

  do i = 1, n
    short_wanted(place(i)) = short_wanted(place(i)) + int(mod(i, 3) - 1, 2)
    single_wanted(place(i) + 1) = single_wanted(place(i) + 1) + mod(i, 5)
    do k = 0, 1
      double_wanted(place(i) + k) = double_wanted(place(i) + k) + term(i)
      double_wanted(1 + mod(i, 3)) = double_wanted(1 + mod(i, 3)) + term(i)
    end do
  end do
  if (any(short /= short_wanted)) error stop 1
  if (any(single /= single_wanted)) error stop 2
  if (any(double /= double_wanted)) error stop 3
end program
