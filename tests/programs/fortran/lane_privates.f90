! Private memory of each kind in loops that get lanes. Each kernel is checked against a serial loop.
module columns
  implicit none
  type cell
    integer :: visits
    real(8) :: mass
    integer(2) :: sort
  end type
contains
  ! Automatic arrays, and an element that only some columns set.
  pure subroutine smooth(i, n, levels, a, b)
    !$omp declare target
    integer, intent(in) :: i, n, levels, a(n, levels)
    integer, intent(inout) :: b(n, levels)
    integer :: up(0:levels), down(levels + 1), seen(3), k
    up(0) = 0
    down(levels + 1) = 0
    do k = 1, levels
      up(k) = mod(up(k - 1) + a(i, k), 1000)
      if (a(i, k) > 50) seen = [k, i, a(i, k)]
      if (a(i, k) > 50) up(k) = up(k) + sum(seen)
    end do
    do k = levels, 1, -1
      down(k) = mod(down(k + 1) + up(k), 777)
      b(i, k) = down(k)
    end do
  end subroutine

  ! Subscripts that come from the data, with few values and with many.
  pure integer function shuffled(i, n, a)
    !$omp declare target
    integer, intent(in) :: i, n, a(n, 12)
    integer :: few(4), grid(3, 5), many(40), k
    few = 0
    grid = 1
    many = 2
    do k = 1, 12
      few(1 + mod(a(i, k), 4)) = few(1 + mod(a(i, k), 4)) + k
      if (a(i, k) > 30) grid(2, 1 + mod(a(i, k), 5)) = grid(1 + mod(k, 3), 1 + mod(i, 5)) + few(2)
      many(1 + mod(a(i, k), 40)) = many(1 + mod(i*k, 40)) + grid(2, 3)
      ! No column gets here while the subscript is out of bounds.
      if (a(i, k) < k - 8) few(k - 8) = few(k - 8) + 1
    end do
    shuffled = sum(few*[1, 3, 5, 7]) + sum(grid) + sum(many*[(k, k=1, 40)])
  end function

  ! Fields of several sizes.
  pure integer function mixed(i, n, levels, a)
    !$omp declare target
    integer, intent(in) :: i, n, levels, a(n, levels)
    type(cell) :: cells(70)
    integer :: k
    do k = 1, levels
      cells(k)%visits = a(i, k)
      cells(k)%mass = a(i, k) + k
      cells(k)%sort = int(mod(k + i, 5), 2)
    end do
    mixed = 0
    do k = levels, 2, -1
      if (cells(k - 1)%sort > 1) cells(k - 1)%visits = cells(k)%visits + 1
      mixed = mixed + cells(k - 1)%visits*cells(k)%sort + int(cells(k)%mass)
    end do
  end function

  pure recursive subroutine fold(pair, depth)
    !$omp declare target
    integer, intent(inout) :: pair(2)
    integer, intent(in) :: depth
    if (depth == 0) return
    call fold(pair, depth - 1)
    pair = [pair(2), mod(pair(1) + pair(2), 97)]
    call fold(pair, depth/2)
  end subroutine

  ! A call that cannot be inlined changes a private array, amid arithmetic that is worth lanes.
  pure integer function awkward(i, n, levels, a)
    !$omp declare target
    integer, intent(in) :: i, n, levels, a(n, levels)
    integer :: pair(2), k
    awkward = 0
    do k = 1, levels
      awkward = mod(awkward*31 + a(i, k), 10007)
    end do
    pair = [i, awkward]
    if (mod(awkward, 3) == 0) call fold(pair, mod(i, 4))
    awkward = awkward + pair(1) - 2*pair(2)
  end function
end module

program lane_privates
  use columns
  implicit none
  integer :: n, levels, i, k
  integer, allocatable :: a(:, :), b(:, :), expected(:, :), c(:)

  do n = 5, 75, 70
    levels = 12 + n/2
    a = reshape([(mod(i*i/7 + 3*i, 101), i=1, n*levels)], [n, levels])
    b = a
    expected = a
    c = a(:, 1)

    !$omp target teams distribute parallel do
    do i = 1, n
      call smooth(i, n, levels, a, b)
    end do
    do i = 1, n
      call smooth(i, n, levels, a, expected)
    end do
    if (any(b /= expected)) error stop 1

    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = shuffled(i, n, a)
    end do
    if (any(c /= [(shuffled(k, n, a), k=1, n)])) error stop 2

    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = mixed(i, n, levels, a)
    end do
    if (any(c /= [(mixed(k, n, levels, a), k=1, n)])) error stop 3

    !$omp target teams distribute parallel do
    do i = 1, n
      c(i) = awkward(i, n, levels, a)
    end do
    if (any(c /= [(awkward(k, n, levels, a), k=1, n)])) error stop 4
  end do
end program
