! Several DEFAULTMAP clauses on one directive, and variables that OpenMP does not count as scalars.
module default_maps_state
  integer :: counter = 1
  !$omp declare target(counter)
end module

program default_maps
  use default_maps_state
  implicit none
  type pair
    integer :: a, b
  end type
  type(pair) :: x
  integer :: table(3), n, i, out(3)
  integer, allocatable :: heap(:)
  character(2) :: word

  table = 1
  heap = [1, 2]
  x = pair(1, 2)
  n = 0
  !$omp target defaultmap(firstprivate: aggregate), defaultmap(tofrom: scalar) defaultmap(tofrom: allocatable)
  table(2) = 5
  x%a = 7
  heap(1) = 9
  n = sum(table) + x%a
  !$omp end target
  if (n /= 14 .or. any(table /= 1) .or. x%a /= 1 .or. heap(1) /= 9) error stop 1

  !$omp target defaultmap(firstprivate) map(from: out)
  heap(2) = 6
  n = 0
  out = heap(2)
  !$omp end target
  if (n /= 14 .or. heap(2) /= 2 .or. any(out /= 6)) error stop 2

  word = 'no'
  !$omp target teams distribute parallel do defaultmap(none) map(from: out) firstprivate(n)
  do i = 1, 3
    out(i) = merge(n, 0, i > 1)
  end do
  !$omp target parallel do
  do i = 1, 2
    word(i:i) = 'a'
  end do
  if (any(out /= [0, 14, 14]) .or. word /= 'aa') error stop 3

  !$omp target
  !$omp parallel num_threads(1) shared(counter)
  counter = 4
  !$omp end parallel
  !$omp end target
  !$omp target update from(counter)
  if (counter /= 4) error stop 4

  !$omp parallel private(n) num_threads(1)
  n = 8
  !$omp target map(to: n) map(from: out)
  out = n
  !$omp end target
  !$omp end parallel
  if (any(out /= 8) .or. n /= 14) error stop 5
end program
