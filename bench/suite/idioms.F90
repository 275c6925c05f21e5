! Ways of writing a loop that applications have, and that each need a mechanism of their own.
#include "forms.h"
module idioms_kernels
  implicit none
  type view
    real(8), pointer :: values(:)
  end type
contains
  subroutine table_look_up(a, b, table)
    real(8) :: a(:), b(:), table(0:), place
    integer :: i, below
    !$omp PARALLEL_LOOP private(place, below)
    do i = 1, size(a)
      place = b(i)*ubound(table, 1)
      below = int(place)
      a(i) = table(below) + (place - below)*(table(below + 1) - table(below))
    end do
  end subroutine

  subroutine private_array(a, b, rows, depth)
    integer :: rows, depth, i, k
    real(8) :: a(rows, depth), b(rows, depth), upper(depth)
    !$omp PARALLEL_LOOP private(upper)
    do i = 1, rows
      upper(1) = 0.25d0; a(i, 1) = b(i, 1)/4
      do k = 2, depth
        upper(k) = 1/(4 - upper(k - 1))
        a(i, k) = (b(i, k) + a(i, k - 1))*upper(k)
      end do
      do k = depth - 1, 1, -1
        a(i, k) = a(i, k) + upper(k)*a(i, k + 1)
      end do
    end do
  end subroutine

  subroutine row_recurrence(a, b, n)
    integer :: n, i, j
    real(8) :: a(n, n), b(n, n)
    !$omp PARALLEL_LOOP
    do j = 1, n
      a(1, j) = b(1, j)
      do i = 2, n
        a(i, j) = 0.9d0*a(i - 1, j) + b(i, j)
      end do
    end do
  end subroutine

  subroutine column_updates(a, b, n)
    integer :: n, i, j, k
    real(8) :: a(n, n), b(n, n)
    !$omp PARALLEL_OUTER
    do j = 1, n
      a(:, j) = 0
      do k = 1, n
        SIMD()
        do i = 1, n
          a(i, j) = a(i, j) + b(i, k)*b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine inner_sum(b, n, total)
    integer :: n, i, j
    real(8) :: b(n, n), total
    total = 0
    !$omp PARALLEL_OUTER reduction(+:total)
    do j = 1, n
      SIMD(reduction(+:total))
      do i = 1, n
        total = total + b(i, j)**2
      end do
    end do
  end subroutine

  subroutine padded_sum(a, b, n)
    integer :: n, i, j, k
    real(8) :: a(n, n), b(n, n)
    !$omp PARALLEL_NEST(2)
    do j = 1, n
      SIMD()
      do i = 1, n
        a(i, j) = 0
        do k = -3, 3
          if (i + k >= 1 .and. i + k <= n) a(i, j) = a(i, j) + b(i + k, j)
        end do
      end do
    end do
  end subroutine

  subroutine congruential(a)
    real(8) :: a(:)
    integer(8) :: state
    integer :: i, k
    !$omp PARALLEL_LOOP private(state)
    do i = 1, size(a)
      state = i
      do k = 1, 4
        state = mod(state*48271, 2147483647_8)
      end do
      a(i) = modulo(1d-6*state, 3d0)
    end do
  end subroutine

  subroutine complex_math(a, b)
    real(8) :: a(:), b(:)
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(a)
      a(i) = abs(exp(cmplx(0, 6*b(i), 8))/cmplx(b(i), 1, 8) - 1)
    end do
  end subroutine

  subroutine checked(a, b)
    real(8) :: a(:), b(:)
    integer :: i
    !$omp PARALLEL_OUTER
    do i = 1, size(a)
      if (b(i) <= 0) stop 3
      a(i) = log(b(i))
    end do
  end subroutine

  subroutine pointer_component(a, b)
    real(8) :: a(:)
    type(view) :: b
    integer :: i
    !$omp PARALLEL_LOOP ON_TARGET(map(to:b, b%values))
    do i = 2, size(a) - 1
      a(i) = b%values(i - 1) - 2*b%values(i) + b%values(i + 1)
    end do
  end subroutine

  subroutine host_loop(b, total)
    real(8) :: b(:), total
    integer :: i
    total = 0
    !$omp parallel do reduction(+:total)
    do i = 1, size(b)
      total = total + exp(-b(i))
    end do
  end subroutine
end module

program idioms
  use harness
  use idioms_kernels
  implicit none
  real(8), allocatable, target :: a(:), b(:), table(:)
  type(view) :: holder
  real(8) :: total = 0
  integer :: order

  call start()
  b = noise(elements, 1); a = 0*b; table = noise(1000, 2)
  holder%values => b
  ! The square must fit in the line.
  order = side - merge(1, 0, side**2 > elements)
  TARGET_ONLY(target data map(to:a, b, table))
  do while (launching('table_look_up')); call table_look_up(a, b, table); end do
  call report_line(16d0, 5d0)
  do while (launching('private_array')); call private_array(a, b, elements/32, 32); end do
  call report_line(16d0, 6d0)
  do while (launching('row_recurrence')); call row_recurrence(a, b, order); end do
  call report_line(16d0, 2d0)
  do while (launching('column_updates')); call column_updates(a, b, min(order, 500)); end do
  call report_line(0d0, 2d0*min(order, 500)**3/elements)
  do while (launching('inner_sum')); call inner_sum(b, order, total); end do
  call report(total, 8d0*elements, 2d0*elements)
  do while (launching('padded_sum')); call padded_sum(a, b, order); end do
  call report_line(16d0, 7d0)
  do while (launching('congruential')); call congruential(a); end do
  call report_line(8d0, 0d0)
  do while (launching('complex_math')); call complex_math(a, b); end do
  call report_line(16d0, 0d0)
  do while (launching('checked')); call checked(a, b); end do
  call report_line(16d0, 0d0)
  do while (launching('pointer_component')); call pointer_component(a, holder); end do
  call report_line(16d0, 3d0)
  do while (launching('host_loop')); call host_loop(b, total); end do
  call report(total, 8d0*elements, 0d0)
  TARGET_ONLY(end target data)
contains
  !> For a kernel that writes `a`, with what it does for each element. Leaves `a` zero for the next.
  subroutine report_line(bytes, operations)
    real(8), intent(in) :: bytes, operations
    TARGET_ONLY(target update from(a))
    call report(digest(a, elements), bytes*elements, operations*elements)
    a = 0
    TARGET_ONLY(target update to(a))
  end subroutine
end program
