! Whatever orders two accesses keeps them from being reported.
! RUN: ompjit run %s --device sim 2>&1 | count 0
! RUN: env OMPJIT_SIM_SEED=2 OMPJIT_SIM_WARP=64 ompjit run %s --device sim -O0 2>&1 | count 0
program race_free
  use omp_lib
  implicit none
  integer, parameter :: n = 600
  integer :: a(n), b(n), i

  a = [(i, i = 1, n)]
  call locks()
  call handshakes()
  call last_team_adds_up()
  call schedules()
  call clauses(7)
  call narrow_elements()
  call small_regions()
contains
  subroutine locks()
    integer :: total, bins(0:3), i, k
    integer(omp_lock_kind) :: guards(0:3)
    complex(8) :: z
    total = 0
    bins = 0
    z = 0
    !$omp target teams distribute parallel do map(total, z)
    do i = 1, n
      !$omp critical
      total = total + a(i)
      !$omp end critical
      !$omp atomic
      z = z + (1, 2)
    end do
    if (total /= sum(a) .or. z /= n * (1, 2)) error stop 1

    ! Lanes in lockstep may not wait for a lock, so each team has one thread.
    !$omp target map(from: guards)
    do k = 0, 3
      call omp_init_lock(guards(k))
    end do
    !$omp end target
    !$omp target teams distribute private(k)
    do i = 1, n
      k = mod(i, 4)
      call omp_set_lock(guards(k))
      bins(k) = bins(k) + 1
      call omp_unset_lock(guards(k))
    end do
    if (any(bins /= n / 4)) error stop 2
  end subroutine

  ! Each thread waits for the one before it, so the last knows of the first only through the others.
  subroutine handshakes()
    integer :: turn, me, seen, values(0:3)
    turn = 0
    !$omp target parallel num_threads(4) private(me, seen) map(turn)
    me = omp_get_thread_num()
    do
      !$omp atomic read acquire
      seen = turn
      if (seen == me) exit
    end do
    values(me) = 1 + sum(values(:me - 1))
    !$omp atomic write release
    turn = me + 1
    !$omp end target parallel
    if (values(3) /= 8) error stop 3

    turn = 0
    !$omp target parallel num_threads(4) private(me, seen) map(turn)
    me = omp_get_thread_num()
    do
      !$omp atomic read
      seen = turn
      if (seen == me) exit
    end do
    !$omp flush
    values(me) = 2 + sum(values(:me - 1))
    !$omp flush
    !$omp atomic write
    turn = me + 1
    !$omp end target parallel
    if (values(3) /= 16) error stop 4
  end subroutine

  ! A leader publishes what its whole team has written.
  subroutine last_team_adds_up()
    integer :: done, ticket, total, j
    done = 0
    !$omp target teams num_teams(6) private(ticket) map(done, total)
    !$omp parallel do
    do j = 1, 100
      b(100 * omp_get_team_num() + j) = 1
    end do
    !$omp parallel num_threads(1)
    !$omp atomic capture seq_cst
    done = done + 1
    ticket = done
    !$omp end atomic
    if (ticket == 6) total = sum(b)
    !$omp end parallel
    !$omp end target teams
    if (total /= n) error stop 5
  end subroutine

  subroutine schedules()
    integer :: i, c(n), running, scale
    !$omp target parallel
    !$omp single
    scale = 2
    !$omp end single
    !$omp do schedule(static)
    do i = 1, n
      b(i) = scale * a(i)
    end do
    !$omp end do nowait
    !$omp do schedule(static)
    do i = 1, n
      c(i) = b(i) + 1
    end do
    !$omp do schedule(dynamic, 3)
    do i = 1, n
      b(i) = c(n + 1 - i)
    end do
    !$omp end target parallel
    if (b(1) /= 2 * n + 1) error stop 6

    running = 0
    !$omp target parallel do ordered map(running)
    do i = 1, 100
      !$omp ordered
      running = running + a(i)
      b(i) = running
      !$omp end ordered
    end do
    if (b(100) /= 5050) error stop 7

    ! One thread runs each chunk in order.
    !$omp target parallel do schedule(static, 10)
    do i = 1, n
      c(i) = 1
      if (mod(i, 10) /= 1) c(i) = c(i - 1) + 1
    end do
    if (c(n) /= 10) error stop 8

    !$omp target teams
    !$omp distribute dist_schedule(static, 1)
    do i = 1, n
      b(i) = i
    end do
    !$omp distribute dist_schedule(static, 1)
    do i = 1, n
      c(i) = b(i)
    end do
    !$omp end target teams
    if (any(c /= a)) error stop 9
  end subroutine

  subroutine clauses(m)
    integer :: m, i, j, last, total, row, scratch(m), bins(3)
    integer, allocatable :: own(:)
    total = 0
    bins = 0
    !$omp target data map(total)
    !$omp target teams distribute parallel do private(scratch, own) reduction(+: total, bins)
    do i = 1, n
      scratch = i
      own = scratch(2:)
      total = total + sum(own)
      bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + 1
    end do
    !$omp end target data
    if (total /= (m - 1) * sum(a) .or. any(bins /= n / 3)) error stop 10

    !$omp target parallel do lastprivate(last)
    do i = 1, n
      last = a(i)
      b(i) = last
    end do

    !$omp target teams distribute private(row, scratch) num_teams(3)
    do i = 1, 20
      !$omp parallel do
      do j = 1, m
        scratch(j) = i
      end do
      row = 0
      !$omp parallel do reduction(+: row)
      do j = 1, m
        row = row + scratch(m + 1 - j)
      end do
      b(i) = row
    end do
    if (any(b(:20) /= m * a(:20))) error stop 11

    ! The index of an ordinary loop is private.
    !$omp target teams distribute
    do i = 1, n
      b(i) = 0
      do j = 1, m
        b(i) = b(i) + j
      end do
    end do
  end subroutine

  ! Neighbours in one word are apart.
  subroutine narrow_elements()
    type cell
      integer(1) :: state
      integer(2) :: age
      real(8) :: mass
    end type
    type(cell) :: cells(n)
    integer :: i
    !$omp target parallel
    !$omp do
    do i = 1, n
      cells(i) = cell(0, 0, 1)
    end do
    !$omp sections
    cells%state = 1
    !$omp section
    cells%age = 2
    !$omp end sections
    !$omp end target parallel
    if (any(cells%state + cells%age /= 3)) error stop 12
  end subroutine

  subroutine small_regions()
    integer :: i, threads
    !$omp target
    do threads = 1, 40, 13
      !$omp parallel num_threads(threads)
      !$omp do
      do i = 1, n
        b(i) = threads
      end do
      !$omp do
      do i = 1, n / 2
        b(i) = b(i) + b(n + 1 - i)
      end do
      !$omp end parallel
    end do
    !$omp end target
    if (b(1) /= 80) error stop 13
  end subroutine
end program
