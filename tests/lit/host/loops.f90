! RUN: env OMP_NUM_THREADS=1 ompjit run %s --device cpu
! RUN: env OMP_NUM_THREADS=4 KMP_TEAMS_THREAD_LIMIT=8 ompjit run %s --device cpu
! RUN: env OMP_NUM_THREADS=3 KMP_TEAMS_THREAD_LIMIT=8 ompjit run %s --device cpu -O0
program loops
  use omp_lib
  implicit none
  integer, parameter :: n = 103
  integer :: i, j, k, total, a(n), b(n), work(4)
  integer(1) :: tiny
  integer, save :: mine = 7
  !$omp threadprivate(mine)

  total = 0
  a = 0
  !$omp teams distribute parallel do num_teams(3) schedule(dynamic, 2) reduction(+: total)
  do i = n, 1, -1
    !$omp atomic
    a(i) = a(i) + 1
    total = total + i
  end do
  if (any(a /= 1) .or. total /= 5356) stop 1

  !$omp teams distribute num_teams(2) dist_schedule(static, 5)
  do i = 1, n
    a(i) = omp_get_team_num() - mod((i - 1) / 5, omp_get_num_teams())
  end do
  if (any(a /= 0)) stop 2

  total = 1
  !$omp parallel do reduction(inscan, +: total)
  do i = 1, n
    total = total + i
    !$omp scan inclusive(total)
    a(i) = total
  end do
  !$omp parallel do reduction(inscan, +: total)
  do i = 1, n
    b(i) = total
    !$omp scan exclusive(total)
    total = total + 2
  end do
  if (any(a /= [(1 + i * (i + 1) / 2, i = 1, n)])) stop 3
  if (any(b /= [(5355 + 2 * i, i = 1, n)]) .or. total /= 5563) stop 4

  k = 10
  !$omp parallel do linear(k: 3) order(concurrent) schedule(guided)
  do i = 1, n
    a(i) = k
    k = k + 3
  end do
  if (any(a /= [(7 + 3 * i, i = 1, n)]) .or. k /= 10 + 3 * n) stop 5

  !$omp parallel do simd private(work, j)
  do i = 1, n
    work = 0
    work(mod(i, 4) + 1) = i
    a(i) = work(2)
  end do
  if (any(a /= [(merge(i, 0, mod(i, 4) == 1), i = 1, n)])) stop 6

  total = 0
  !$omp parallel do reduction(+: total)
  do tiny = -100, 100, 2
    total = total + 1
  end do
  if (total /= 101) stop 7

  k = 0
  !$omp parallel do ordered schedule(dynamic)
  do i = 1, n
    !$omp ordered
    k = k + 1
    a(k) = i
    !$omp end ordered
  end do
  if (any(a /= [(i, i = 1, n)])) stop 8

  total = 0
  k = 5
  !$omp parallel sections reduction(+: total) firstprivate(k) lastprivate(k)
  total = total + 1
  !$omp section
  total = total + 10
  k = k + 1
  !$omp end parallel sections
  if (total /= 11 .or. k /= 6) stop 9

  !$omp parallel
  if (mine /= 7) stop 10
  mine = omp_get_thread_num()
  !$omp end parallel
  !$omp parallel
  if (mine /= omp_get_thread_num()) stop 11
  !$omp single
  mine = 42
  !$omp end single copyprivate(mine)
  if (mine /= 42) stop 12
  !$omp end parallel
  mine = 3
  !$omp parallel copyin(mine)
  if (mine /= 3) stop 13
  !$omp workshare
  b = 2 * a
  !$omp end workshare
  !$omp end parallel
  if (any(b /= 2 * a)) stop 14
end
