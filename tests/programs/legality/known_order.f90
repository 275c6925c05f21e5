! Iterations that depend on earlier ones, where a clause puts both on one thread.
module known_order_cases
  implicit none
  integer, parameter :: n = 960
contains
  subroutine link(a, i, length)
    !$omp declare target
    integer :: a(0:n), i, length
    if (mod(i - 1, length) == 0) then
      a(i) = 1
    else
      a(i) = a(i - 1) + 1
    end if
  end subroutine

  subroutine nested(a)
    !$omp declare target
    integer :: a(0:n), i
    !$omp parallel do
    do i = 1, n
      call link(a, i, n)
    end do
  end subroutine

  subroutine run(case, a, one, length)
    integer :: case, a(0:n), one(1), length, i, j
    length = 8
    select case (case)
    case (1)
      !$omp target teams distribute dist_schedule(static, 8)
      do i = 1, n
        call link(a, i, 8)
      end do
    case (2)
      !$omp target teams distribute parallel do num_teams(1) schedule(dynamic, 8)
      do i = 1, n
        call link(a, i, 8)
      end do
    case (3)
      !$omp target teams distribute parallel do thread_limit(1) dist_schedule(static, 8)
      do i = 1, n
        call link(a, i, 8)
      end do
    case (4)
      length = n
      !$omp target teams num_teams(2)
      !$omp distribute
      do j = 1, 1
        !$omp parallel do num_threads(one(1))
        do i = 1, n
          call link(a, i, n)
        end do
      end do
      !$omp end target teams
    case (5)
      length = n
      !$omp target parallel num_threads(2)
      !$omp single
      call nested(a)
      !$omp end single
      !$omp end target parallel
    case (6)
      ! With at most two threads, the chunks of 960 iterations end at multiples of 480.
      length = 480
      !$omp target parallel do num_threads(2) schedule(static)
      do i = 1, n
        call link(a, i, 480)
      end do
    case (7)
      length = n
      !$omp target teams distribute num_teams(1)
      do i = 1, n
        call link(a, i, n)
      end do
    end select
  end subroutine

  ! The second loop reads what the same thread wrote in the first, although their shapes differ.
  subroutine consistent(a, b, m)
    integer :: a(n), b(n), m, i, j
    !$omp target parallel map(from: a, b)
    !$omp do schedule(static) collapse(2)
    do j = 1, n/m
      do i = 1, m
        a(i + m*(j - 1)) = i + m*(j - 1)
      end do
    end do
    !$omp end do nowait
    !$omp do schedule(static)
    do i = 1, n
      b(i) = 2*a(i)
    end do
    !$omp end target parallel
  end subroutine

  ! A thread meets its iterations in rising order.
  subroutine monotonic(falls)
    integer :: falls, last, i, j
    last = 0
    !$omp target parallel do collapse(2) schedule(monotonic: dynamic) firstprivate(last) reduction(+: falls)
    do j = 1, 30
      do i = 1, 32
        if (i + 32*j < last) falls = falls + 1
        last = i + 32*j
      end do
    end do
  end subroutine
end module

program known_order
  use known_order_cases
  implicit none
  integer :: a(0:n), b(n), length, case, falls, i
  do case = 1, 7
    a = 0
    call run(case, a, [1], length)
    if (any(a(1:) /= [(1 + mod(i - 1, length), i=1, n)])) error stop case
  end do
  call consistent(a(1:), b, 320)
  if (any(b /= [(2*i, i=1, n)])) error stop 8
  falls = 0
  call monotonic(falls)
  if (falls /= 0) error stop 9
end program
