! Loops that the CPU reorders or widens around their effects: repeated updates of one column, a
! recurrence along each row, a padded sum, tickets from a counter, and a function with a derived-type result.
module lane_update_routines
  implicit none
  type pair
    real(8) :: low, high
  end type
  type preset
    real(8) :: low, high = 100
  end type
  type view
    real(8), pointer :: x(:)
  end type
contains
  pure type(pair) function around(x)
    !$omp declare target
    real(8), intent(in) :: x
    around = pair(x - 1, x + 1)
  end function

  pure type(preset) function above(x)
    !$omp declare target
    real(8), intent(in) :: x
    above%low = x
  end function

  subroutine accumulate(a, b, c, rows, depth, columns)
    integer :: rows, depth, columns, i, j, k
    real(8) :: a(rows, depth), b(depth, columns), c(rows, columns)
    !$omp target teams distribute parallel do
    do j = 1, columns
      c(:, j) = j
      do k = 1, depth
        do i = 1, rows
          c(i, j) = mod(2*c(i, j) + a(i, k)*b(k, j), 1021d0)
        end do
      end do
      do i = 2, rows
        c(i, j) = c(i - 1, j) + c(i, j)
      end do
    end do
  end subroutine

  !> The component is contiguous in one call, and not in the next.
  subroutine padded(holder, y)
    type(view) :: holder
    real(8) :: y(:)
    integer :: i, k
    !$omp target teams distribute parallel do map(to: holder, holder%x)
    do i = 1, size(y)
      y(i) = 0
      do k = -2, 2
        if (i + k >= 1 .and. i + k <= size(y)) y(i) = y(i) + sqrt(holder%x(i + k)**2)
      end do
    end do
  end subroutine

  subroutine gather(x, chosen, count, seen)
    real(8) :: x(:), chosen(:)
    integer :: count, seen, ticket, i
    type(pair) :: near
    type(preset) :: far
    !$omp target map(from: far)
    far = above(1d0)
    !$omp end target
    !$omp target teams distribute parallel do private(ticket, near) map(tofrom: count, seen)
    do i = 1, size(x)
      near = around(x(i))
      if (log(near%low + 2) > log(6.5d0)) then
        !$omp atomic capture
        count = count + 1
        ticket = count
        !$omp end atomic
        chosen(ticket) = near%high - x(i) + far%high
        !$omp atomic write
        seen = 1
      end if
    end do
  end subroutine
end module

program lane_updates
  use lane_update_routines
  implicit none
  integer, parameter :: rows = 41, depth = 37, columns = 7
  real(8) :: a(rows, depth), b(depth, columns), c(rows, columns), want(rows, columns), chosen(rows)
  real(8), target :: line(2*rows)
  type(view) :: holder
  integer :: i, j, k, round, found, seen

  a = reshape([(mod(i*37, 11), i=1, size(a))], shape(a))
  b = reshape([(mod(i*5, 7), i=1, size(b))], shape(b))
  do j = 1, columns
    want(:, j) = j
    do k = 1, depth
      want(:, j) = mod(2*want(:, j) + a(:, k)*b(k, j), 1021d0)
    end do
    want(:, j) = [(sum(want(:i, j)), i=1, rows)]
  end do
  do round = 1, 20
    call accumulate(a, b, c, rows, depth, columns)
    if (any(c /= want)) stop 1
    found = 0; seen = 0; chosen = 0
    call gather(a(:, 1), chosen, found, seen)
    if (found /= count(a(:, 1) > 5) .or. seen /= 1) stop 2
    if (any(chosen(:found) /= 101) .or. any(chosen(found + 1:) /= 0)) stop 3
    line = [(i, i=1, 2*rows)]
    holder%x => line(:rows*(1 + mod(round, 2)):1 + mod(round, 2))
    call padded(holder, chosen)
    if (any(chosen /= [(sum(holder%x(max(i - 2, 1):min(i + 2, rows))), i=1, rows)])) stop 4
  end do
  print '(a)', 'ok'
end program
