! Each schedule runs every iteration once, and the static ones on the thread or team that OpenMP
! names. The thread counts are not multiples of a warp.
program loop_schedules
  use omp_lib
  implicit none
  integer, parameter :: n = 203
  integer :: owner(n), hits(n), order(n), grid(7, 29), threads, teams, next, i, j

  !$omp target map(from: owner, threads)
  !$omp parallel do schedule(static, 5) num_threads(7)
  do i = 1, n
    owner(i) = omp_get_thread_num()
    if (i == 1) threads = omp_get_num_threads()
  end do
  !$omp end target
  if (any(owner /= [(mod((i - 1)/5, threads), i=1, n)])) stop 1

  !$omp target map(from: owner)
  !$omp parallel do schedule(static) num_threads(6)
  do i = 1, n
    owner(i) = omp_get_thread_num()
  end do
  !$omp end target
  if (owner(1) /= 0 .or. any(owner(2:) - owner(:n - 1) < 0)) stop 2

  !$omp target teams distribute dist_schedule(static, 3) num_teams(5) map(from: owner, teams)
  do i = 1, n
    owner(i) = omp_get_team_num()
    if (i == 1) teams = omp_get_num_teams()
  end do
  if (teams /= 5 .or. any(owner /= [(mod((i - 1)/3, 5), i=1, n)])) stop 3

  hits = 0
  !$omp target parallel num_threads(37)
  !$omp do schedule(dynamic, 3)
  do i = 1, n
    hits(i) = hits(i) + 1
  end do
  !$omp do schedule(guided)
  do i = n, 1, -1
    hits(i) = hits(i)*10
  end do
  !$omp do schedule(runtime)
  do i = 1, n
    hits(n + 1 - i) = hits(n + 1 - i) + 5
  end do
  !$omp end target parallel
  if (any(hits /= 15)) stop 4

  grid = 0
  !$omp target teams distribute parallel do collapse(2) dist_schedule(static, 31) schedule(dynamic, 4)
  do j = 1, 29
    do i = 1, 7
      grid(i, j) = grid(i, j) + i + 7*(j - 1)
    end do
  end do
  if (any(reshape(grid, [n]) /= [(i, i=1, n)])) stop 5

  next = 0
  !$omp target map(tofrom: next) map(from: order)
  !$omp parallel do ordered schedule(static, 2) num_threads(9)
  do i = 1, n
    if (mod(i, 3) == 0) cycle
    !$omp ordered
    next = next + 1
    order(next) = i
    !$omp end ordered
  end do
  !$omp end target
  if (any(order(:next) /= pack([(i, i=1, n)], [(mod(i, 3) /= 0, i=1, n)]))) stop 6

  next = 4
  !$omp target map(tofrom: next) map(from: order)
  !$omp parallel do linear(next: 3)
  do i = 1, n
    order(i) = next
    next = next + 3
  end do
  !$omp end target
  if (next /= 4 + 3*n .or. any(order /= [(1 + 3*i, i=1, n)])) stop 7
  print '(a)', 'ok'
end program
