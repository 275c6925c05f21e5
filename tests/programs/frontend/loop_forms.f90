! Combined directives, nests and transformations that Flang alone refuses.
program loop_forms
  use omp_lib
  implicit none
  integer, parameter :: depth = 3
  integer :: i, j, k, last, total, a(10), b(10, 10)

  total = 0
  !$omp parallel loop order(concurrent) default(none) shared(a) private(k) reduction(+: total) num_threads(2)
  do 10 i = 1, 10
    k = i
    a(i) = k
    total = total + k
10 continue
  if (total /= 55 .or. sum(a) /= 55) error stop 1

  !$omp parallel do allocate(omp_default_mem_alloc: k) private(k) lastprivate(last)
  do i = 1, 10
    k = 2*i
    last = k
  end do
  !$omp end parallel do
  if (last /= 20) error stop 2

  !$omp parallel masked taskloop simd simdlen(4), reduction(+: total)
  do i = 1, 10
    total = total + i
  end do
  if (total /= 110 .or. i /= 11) error stop 3

  total = 0
  !$omp target teams distribute parallel do collapse(depth) reduction(+: total)
  do k = 1, 3
    do j = 1, 10
      do i = j + 1, 10
        if (i == 5) cycle
        total = total + 1
      end do
    end do
  end do
  if (total /= 123) error stop 4

  a = 0
  !$omp target parallel do collapse(2) private(k)
  do j = 1, 10
    k = 2*j
    do i = 1, 10
      b(i, j) = k
    end do
    a(j) = k
  end do
  if (sum(a) /= 110 .or. sum(b) /= 1100) error stop 5

  ! Each pair of iterations stays with one thread.
  a = 1
  !$omp parallel do schedule(dynamic)
  !$omp unroll partial(2)
  do i = 1, 10
    if (mod(i, 2) == 0) a(i) = a(i - 1) + 1
  end do
  !$omp unroll full
  do i = 1, 10
    a(i) = 2*a(i)
  end do
  !$omp tile sizes(2)
  !$omp unroll partial(3)
  do i = 1, 10
    a(i) = a(i) + 1
  end do
  if (sum(a) /= 40) error stop 6

  !$omp target teams distribute parallel do collapse(2)
  !$omp tile sizes(4, 3)
  do j = 1, 10
    do i = 1, 10
      b(i, j) = b(i, j) + 1
    end do
  end do
  !$omp parallel do simd
  !$omp tile sizes(2)
  do i = 10, 1, -4
    b(i, 1) = b(i, 1) + i
  end do
  !$omp end tile
  if (sum(b) /= 1218) error stop 7

  k = 4
  !$omp target teams num_teams(1) uses_allocators(omp_low_lat_mem_alloc), firstprivate(k) &
  !$omp   allocate(omp_low_lat_mem_alloc: k)
  !$omp loop bind(thread)
  do i = 1, 10
    a(i) = k
  end do
  !$omp end target teams
  if (sum(a) /= 40) error stop 8

  !$omp target parallel do
  do 20 j = 1, 10
    if (j > 3) cycle
    do 20 i = 1, 10
      if (i > 2) cycle
      a(j) = a(j) + 1
20 continue
  if (sum(a) /= 46) error stop 9
  !$omp parallel do
  do 30 j = 1, 10
    if (j > 1) cycle
    a(j) = 0
30 end do
  !$omp end parallel do
  if (sum(a) /= 40) error stop 10

  ! Each thread runs the whole loop.
  total = 0
  k = 0
  !$omp target parallel num_threads(2) reduction(+: total, k)
  k = k + 10
  !$omp loop bind(thread) reduction(+: total)
  do i = 1, 10
    total = total + 1
  end do
  !$omp end target parallel
  if (total /= k) error stop 11
  print '(a)', 'ok'
end program
