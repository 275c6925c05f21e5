! State that a thread keeps between its iterations. No result depends on the schedule.
module thread_state_cases
  implicit none
  integer, parameter :: n = 1000
  type :: memo
    logical :: ready = .false.
    integer :: table(4)
  end type
contains
  subroutine refresh(calls, table, seed)
    !$omp declare target
    integer, intent(inout) :: calls, table(4)
    integer, intent(in) :: seed
    calls = calls + 1
    if (calls == 1) table = seed + [1, 2, 3, 4]
  end subroutine

  ! A private array that only a thread's first iteration fills, through a call.
  subroutine through_call(a, pick)
    integer :: a(n), pick(n), i, calls, table(4)
    calls = 0
    !$omp target teams distribute parallel do firstprivate(calls) private(table)
    do i = 1, n
      call refresh(calls, table, 10)
      a(i) = table(pick(i))
    end do
  end subroutine

  ! The flag is a default value of a private record.
  subroutine default_value(a, pick)
    integer :: a(n), pick(n), i
    type(memo) :: m
    !$omp target teams distribute parallel do private(m)
    do i = 1, n
      if (.not. m%ready) m%table = 10 + [1, 2, 3, 4]
      m%ready = .true.
      a(i) = m%table(pick(i))
    end do
  end subroutine

  ! The flag is set in the region, before the loop.
  subroutine set_in_region(a, pick)
    integer :: a(n), pick(n), i, k, left, table(4)
    !$omp target parallel private(left, table, k)
    left = 0
    !$omp do
    do i = 1, n
      left = left - 1
      if (left == -1) then
        do k = 1, 4
          table(k) = 10 + k
        end do
      end if
      a(i) = table(pick(i))
    end do
    !$omp end target parallel
  end subroutine

  ! The reduction's copy tells the first iteration.
  subroutine first_by_reduction(a, pick, total)
    integer :: a(n), pick(n), total, i, table(4)
    !$omp target teams distribute parallel do private(table) reduction(+: total)
    do i = 1, n
      if (total == 0) table = 10 + [1, 2, 3, 4]
      total = total + 1
      a(i) = table(pick(i))
    end do
  end subroutine

  ! Each thread runs the same iterations of both loops.
  subroutine across_static_loops(a, pick)
    integer :: a(n), pick(n), i, kept(n)
    !$omp target parallel private(kept)
    !$omp do schedule(static)
    do i = 1, n
      kept(i) = pick(i)
    end do
    !$omp do schedule(static)
    do i = 1, n
      a(i) = 10 + kept(i)
    end do
    !$omp end target parallel
  end subroutine

  ! A function draws the ticket, and a pointer leads to the thread's own column.
  integer function ticket(next)
    !$omp declare target
    integer :: next
    !$omp atomic capture
    next = next + 1
    ticket = next
    !$omp end atomic
  end function

  subroutine ticket_by_call(a, pick)
    integer :: a(n), pick(n), i, k, mine, next, work(4, 4)
    next = 0
    !$omp target parallel num_threads(4) private(mine, k) map(tofrom: next) map(alloc: work)
    mine = ticket(next)
    !$omp do
    do i = 1, n
      do k = 1, 4
        work(k, mine) = i + k
      end do
      a(i) = work(pick(i), mine) - i + 10
    end do
    !$omp end target parallel
  end subroutine

  ! One thread of two takes another column, in a `single`.
  subroutine ticket_by_single(a, pick)
    integer :: a(n), pick(n), i, k, mine, work(4, 2)
    mine = 1
    !$omp target parallel num_threads(2) firstprivate(mine) private(k) map(alloc: work)
    !$omp single
    mine = 2
    !$omp end single
    !$omp do
    do i = 1, n
      do k = 1, 4
        work(k, mine) = i + k
      end do
      a(i) = work(pick(i), mine) - i + 10
    end do
    !$omp end target parallel
  end subroutine

  ! Not the reduction's operator: each column's sum starts afresh from what was there.
  subroutine inner_doubling(a, total)
    integer :: a(n), total, m, i, k, before
    m = size(a) / 100
    !$omp target teams distribute parallel do reduction(+: total) private(k, before)
    do i = 1, n
      before = total
      total = 0
      do k = 1, m
        total = 2*total + 1
      end do
      total = before + total
    end do
  end subroutine
end module

program thread_state
  use thread_state_cases
  implicit none
  integer :: a(n), pick(n), total, i, case
  pick = [(1 + mod(i*i, 4), i=1, n)]
  do case = 1, 7
    a = 0
    total = 0
    if (case == 1) call through_call(a, pick)
    if (case == 2) call default_value(a, pick)
    if (case == 3) call set_in_region(a, pick)
    if (case == 4) call first_by_reduction(a, pick, total)
    if (case == 5) call across_static_loops(a, pick)
    if (case == 6) call ticket_by_call(a, pick)
    if (case == 7) call ticket_by_single(a, pick)
    if (any(a /= 10 + pick) .or. (case == 4 .and. total /= n)) error stop case
  end do
  total = 0
  call inner_doubling(a, total)
  if (total /= 1023*n) error stop 8
end program
