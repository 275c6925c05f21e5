! Memory that is private to a thread, but not on its stack: lanes must not share it. Each loop runs
! often enough to be specialised, which makes the sizes constant.
module lane_memory_routines
  implicit none
contains
  subroutine allocated_in_region(a, n, m)
    integer :: n, m, a(n), i, k
    !$omp target parallel map(from: a)
    block
      integer, allocatable :: t(:)
      allocate (t(m))
      !$omp do
      do i = 1, n
        do k = 1, m
          t(k) = i*k
        end do
        a(i) = t(1 + mod(i, m))
      end do
    end block
    !$omp end target parallel
  end subroutine

  subroutine sized_at_run_time(a, n, m)
    integer :: n, m, a(n), t(m), i, k
    !$omp target teams distribute parallel do private(t) map(from: a)
    do i = 1, n
      t(1) = i
      do k = 2, m
        t(k) = t(k - 1) + i
      end do
      a(i) = t(1 + mod(i, m))
    end do
  end subroutine

  !> The copy starts from the original, and each thread changes its own only to put it back.
  subroutine copied(a, n, m)
    integer :: n, m, a(n), t(m), i, k
    t = [(k, k=1, m)]
    !$omp target teams distribute parallel do firstprivate(t) private(k) map(from: a)
    do i = 1, n
      k = 1 + mod(i, m)
      t(k) = t(k)*i
      a(i) = maxval(t, mask=t/i == k)
      t(k) = k
    end do
  end subroutine

  !> Two static loops give a thread the same iterations, so it may keep their values to itself.
  subroutine kept_between_loops(a, n, m)
    integer :: n, m, a(n), own(n), i
    !$omp target parallel private(own) num_threads(4) map(from: a)
    !$omp do schedule(static)
    do i = 1, n
      own(i) = 1 + mod(i, m)
    end do
    !$omp do schedule(static)
    do i = 1, n
      a(i) = i*own(i)
    end do
    !$omp end target parallel
  end subroutine

  !> One thread runs a whole chunk, in order.
  subroutine within_chunks(a, n, m)
    integer :: n, m, a(n), i
    !$omp target parallel do schedule(dynamic, 2) map(from: a)
    do i = 1, n
      a(i) = i*(1 + mod(i, m))
      if (mod(i, 2) == 0) a(i) = a(i) + a(i - 1) - (i - 1)*(1 + mod(i - 1, m))
    end do
  end subroutine
end module

program lane_memory
  use lane_memory_routines
  implicit none
  integer, parameter :: n = 203, m = 5
  integer :: a(n), want(n), i, round

  want = [(i*(1 + mod(i, m)), i=1, n)]
  do round = 1, 20
    call allocated_in_region(a, n, m)
    call check(1)
    call sized_at_run_time(a, n, m)
    call check(2)
    call copied(a, n, m)
    call check(3)
    call kept_between_loops(a, n, m)
    call check(4)
    call within_chunks(a, n, m)
    call check(5)
  end do
  print '(a)', 'ok'
contains
  subroutine check(code)
    integer :: code
    if (any(a /= want)) stop code
    a = 0
  end subroutine
end program
