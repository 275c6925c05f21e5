! Bounds, steps and chunk sizes are the device's values, whatever the host's copies hold.
module counts
  implicit none
  integer :: last = 3
  integer, allocatable :: limits(:)
  !$omp declare target (last, limits)
  type tile
    integer :: first, last
    integer, allocatable :: sizes(:)
  end type
contains
  integer function twice_last()
    !$omp declare target
    twice_last = 2*last
  end function
  integer function plus(a, b)
    !$omp declare target
    integer :: a, b
    plus = a + b
  end function
  subroutine expect(check, got, wanted)
    integer :: check, got, wanted
    if (got == wanted) return
    print *, 'check', check, 'expected', wanted, 'got', got
    stop 1
  end subroutine

  ! The same kernel meets resident and absent bounds, and bounds that change.
  integer function count_up(n) result(total)
    integer :: n(:), i
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = n(1), n(2), n(3)
      total = total + 1
    end do
  end function

  ! An array's size is fixed on entry, though the variable that gave it changes.
  integer function fixed_size(a, n) result(total)
    integer :: n(1), a(n(1)), i
    total = 0
    !$omp target data map(to: n)
    !$omp target
    n(1) = 2
    !$omp end target
    !$omp target teams distribute parallel do reduction(+: total)
    do i = 1, size(a) + n(1)
      total = total + 1
    end do
    !$omp end target data
  end function
end module

program device_bounds
  use counts
  implicit none
  integer :: n(3), m, i, j, k, total, a(40, 50), one(1)
  type(tile) :: t, tiles(2)

  n = [1, 10, 1]
  call expect(1, count_up(n), 10)
  n = 0
  !$omp target enter data map(to: n)
  do k = 1, 20
    !$omp target
    n = [1100 + k, 2, -2]
    !$omp end target
    call expect(2, count_up(n), (1098 + k)/2 + 1)
  end do

  ! A collapsed nest that would get a thread for each of the host's iterations.
  n = 1
  !$omp target
  n = [40, 50, 3]
  !$omp end target
  a = 0
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, n(2)
    do i = n(3), n(1)
      a(i, j) = a(i, j) + 1
    end do
  end do
  call expect(3, sum(a), 38*50)

  ! The host's divisor is zero and its index wild, unless it shares the device's memory.
  n = [2**30, 0, 0]
  !$omp target
  n = [3, 4, 24]
  !$omp end target
  total = 0
  !$omp target parallel do reduction(+: total) num_threads(2) schedule(static, n(1))
  do i = 100/n(2), n(n(1)) + 6
    total = total + 1
  end do
  call expect(4, total, 6)
  total = 0
  k = 2
  !$omp target teams distribute reduction(+: total) dist_schedule(static, n(2))
  do i = plus(n(1), k), maxval(n(1:k)*10)
    total = total + 1
  end do
  call expect(5, total, 36)
  !$omp target exit data map(delete: n)

  allocate (limits(2))
  limits = 1
  !$omp target enter data map(to: limits)
  !$omp target
  last = 9
  limits(2) = 5
  !$omp end target
  total = 0
  !$omp target teams distribute parallel do collapse(3) reduction(+: total)
  do k = 1, last
    do j = 1, twice_last()
      do i = 1, limits(2)
        total = total + 1
      end do
    end do
  end do
  call expect(6, total, 9*18*5)

  ! A resident scalar counts only if it is mapped. Otherwise it is firstprivate.
  m = 4
  !$omp target data map(to: m)
  !$omp target map(m)
  m = 11
  !$omp end target
  total = 0
  !$omp target teams loop map(to: m) reduction(+: total)
  do i = 1, m
    total = total + 1
  end do
  call expect(7, total, 11)
  m = 6
  total = 0
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, m
    total = total + 1
  end do
  call expect(8, total, 6)
  !$omp end target data

  tiles = tile(1, 1, [0])
  k = 2
  !$omp target data map(to: tiles)
  !$omp target
  tiles(2)%last = 30
  !$omp end target
  total = 0
  !$omp target teams distribute parallel do reduction(+: total)
  do i = tiles(k)%first, tiles(k)%last
    total = total + 1
  end do
  call expect(9, total, 30)
  !$omp end target data

  ! Components that only the bounds name: absent, in a resident record, and resident themselves.
  t = tile(1, 2, [3, 7, 5])
  do k = 1, 3
    if (k == 2) then
      !$omp target enter data map(to: t)
    else if (k == 3) then
      !$omp target enter data map(to: t%sizes)
      !$omp target
      t%sizes(2) = 8
      !$omp end target
    end if
    total = 0
    !$omp target teams distribute parallel do collapse(2) reduction(+: total)
    do j = 1, size(t%sizes)
      do i = 1, t%sizes(2)
        total = total + 1
      end do
    end do
    call expect(10, total, 3*(7 + k/3))
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = t%first, sum(t%sizes)
      total = total + 1
    end do
    call expect(11, total, 15 + k/3)
  end do

  one = 5
  call expect(12, fixed_size(a, one), 7)

  ! The bound is read once the task that writes it has ended.
  one = 0
  total = 0
  !$omp parallel num_threads(2)
  !$omp single
  !$omp target nowait depend(out: one)
  one(1) = 13
  !$omp end target
  !$omp target teams distribute parallel do nowait depend(in: one) reduction(+: total)
  do i = 1, one(1)
    total = total + 1
  end do
  !$omp end single
  !$omp end parallel
  call expect(13, total, 13)

  ! The host cannot read a device address.
  one = 17
  total = 0
  !$omp target data map(to: one) use_device_addr(one)
  !$omp target teams distribute parallel do has_device_addr(one) reduction(+: total)
  do i = 1, one(1)
    total = total + 1
  end do
  !$omp end target data
  call expect(14, total, 17)
end program
