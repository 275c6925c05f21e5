! `do concurrent` in its forms, with loops that are long enough for threads.
module concurrent_cases
  implicit none
#ifdef SHORT
  integer, parameter :: n = 1000, m = 20
#else
  integer, parameter :: n = 140000, m = 400
#endif
  type cell
    real(8) :: mass, speed(2)
  end type
  type grid
    real(8), allocatable :: u(:, :)
  end type
  integer :: seen
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print *, 'wrong: ', what
    error stop 1
  end subroutine

  pure real(8) function total(row)
    real(8), intent(in) :: row(:)
    integer :: k
    total = 0
    do concurrent (k = 1:size(row)) reduce(+: total)
      total = total + row(k)
    end do
  end function

  pure subroutine halve(x, half)
    integer, intent(in) :: x
    integer, intent(out) :: half
    half = x/2
  end subroutine

  subroutine headers(a)
    real(8) :: a(:, :)
    integer :: i, j, sums(m), part, t
    integer(8) :: count
    i = -7
    a = 0
    do concurrent (i = 1:m:2, j = size(a, 2):1:-1, mod(i + j, 3) == 0)
      a(i, j) = i + j
    end do
    call check(i == -7, 'an index belongs to its loop')
    call check(sum(a) == sum([((merge(i + j, 0, mod(i + j, 3) == 0), i = 1, m, 2), j = 1, m)]), 'mask')
    count = 0
    do concurrent (integer(8) :: k = 2_8**32:2_8**32 + n - 1) reduce(+: count)
      count = count + k/2_8**32
    end do
    call check(count == n, 'type')
    rows: do concurrent (j = 1:m)
      do concurrent (i = 1:m)
        a(i, j) = i - j
      end do
    end do rows
    call check(a(m, 1) == m - 1 .and. sum(a) == 0, 'nest')
    do concurrent (j = 1:m)
      do concurrent (i = j:m)
        a(i, j) = 0
      end do
    end do
    call check(maxval(a) == 0 .and. a(1, m) == 1 - m, 'triangle')
    do concurrent (j = 1:m)
      a(:, j) = total(a(:, j))
    end do
    call check(a(7, 3) == -3, 'call')
    sums = 0
    do concurrent (i = 1:m, j = 1:m)
      sums(j) = sums(j) + i
    end do
    call check(all(sums == m*(m + 1)/2), 'updates that leave out an index')
    do concurrent (j = 1:m)
      part = 0
      do concurrent (i = 1:m) local(t) reduce(+: part)
        t = nint(a(i, j) - a(i, j)) + j
        part = part + t
      end do
      do concurrent (i = 1:m)
        if (i == 1) cycle
        a(i, j) = part
      end do
    end do
    call check(all(a(2:, :) == spread([(m*j, j = 1, m)], 1, m - 1)), 'inner loops')
  end subroutine

  subroutine localities(b)
    integer :: b(n)
    integer :: i, t, start, pair(2), most, bins(0:3)
    logical :: all_even
    t = 5
    start = 10
    pair = [1, 2]
    most = 0
    bins = 0
    all_even = .true.
    do concurrent (i = 1:n) default(none) shared(b) local(t) local_init(start, pair) &
        reduce(max: most) reduce(.and.: all_even) reduce(+: bins)
      t = 2*i
      start = start + t
      pair(1) = pair(1) + pair(2)
      b(i) = start + pair(1)
      most = max(most, t)
      all_even = all_even .and. mod(t, 2) == 0
      bins(mod(i, 4)) = bins(mod(i, 4)) + 1
    end do
    call check(all(b == [(13 + 2*i, i = 1, n)]), 'local_init')
    call check(t == 5 .and. start == 10 .and. pair(1) == 1, 'originals')
    call check(most == 2*n .and. all_even .and. all(bins == n/4), 'reduce')
  end subroutine

  subroutine temporaries(b)
    integer :: b(n)
    integer :: i, k, t, u, scratch(3)
    each: do concurrent (i = 1:n)
      b(i) = 0
      if (i == 1) cycle
      call halve(2*i, t)
      if (mod(i, 2) == 0) then
        u = t
      else
        u = -t
      end if
      inner: do k = 1, 3
        if (i == 2) cycle each
        if (k > 3) exit inner
        scratch(k) = u*k
      end do inner
      block
        integer :: sum_of_all
        sum_of_all = sum(scratch)
        b(i) = sum_of_all
      end block
    end do each
    call check(all(b(3:) == [(6*i*(1 - 2*mod(i, 2)), i = 3, n)]) .and. all(b(:2) == 0), 'temporaries')
  end subroutine

  subroutine values_that_outlast(b, last)
    integer :: b(n), last
    integer :: i, found, twice, sum_so_far
    b = [(i, i = 1, n)]
    do concurrent (i = 1:n)
      if (b(i) == 777) found = i
    end do
    do concurrent (i = 1:n)
      if (b(i) == 301) then
        twice = 2*i
        b(i) = twice
      end if
    end do
    call check(found == 777 .and. twice == 602 .and. b(301) == twice, 'one writer')
    do concurrent (i = 1:last)
      seen = i + 40
      b(i) = seen
    end do
    call check(seen == 41, 'one iteration')
    sum_so_far = 0
    do concurrent (i = 1:n)
      sum_so_far = sum_so_far + 1
    end do
    call check(sum_so_far == n, 'a sum without reduce')
  end subroutine

  subroutine shared_scratch(b, work)
    integer :: b(n), work(0:3)
    integer :: i
    do concurrent (i = 1:n)
      work(mod(i, 4)) = i
      b(i) = work(mod(i, 4))
    end do
    call check(all(b == [(i, i = 1, n)]), 'an argument as scratch')
  end subroutine

  subroutine records(absent)
    real(8), optional :: absent(:)
    type(cell), allocatable :: cells(:)
    type(grid) :: g
    integer :: i, j
    allocate (cells(n), g%u(m, m))
    do concurrent (i = 1:n)
      cells(i)%mass = i
      cells(i)%speed = cells(i)%mass
      if (present(absent)) absent(i) = 0
    end do
    call check(cells(n)%speed(2) == n, 'records')
    do concurrent (i = 1:m, j = 1:m)
      g%u(i, j) = i*j
    end do
    call check(g%u(m, 3) == 3*m, 'components')
    associate (u => g%u)
      do concurrent (i = 1:m, j = 1:m)
        u(i, j) = u(i, j) + 1
      end do
    end associate
    call check(g%u(m, 3) == 3*m + 1, 'associate')
  end subroutine

  subroutine fill(row, value)
    real(8) :: row(:)
    integer :: value, i
    do concurrent (i = 1:size(row))
      row(i) = value
    end do
  end subroutine

  subroutine serial_forms(a)
    real(8) :: a(m, m)
    character(4) :: text(3)
    integer :: i, j
    do concurrent (i = 1:3)
      write (text(i), '(i4)') i
    end do
    call check(text(3) == '   3', 'output')
    do 10 concurrent (i = 1:m)
      a(i, 1) = -i
10  continue
    call check(a(m, 1) == -m, 'label')
    !$omp target teams distribute parallel do
    do j = 1, m
      call fill(a(:, j), j)
    end do
    call check(a(m, m) == m, 'called by a kernel')
    !$omp parallel do
    do j = 1, m
      do concurrent (i = 1:m)
        a(i, j) = -j
      end do
    end do
    call check(a(m, m) == -m, 'in a parallel region')
  end subroutine
end module

program do_concurrent
  use concurrent_cases
  implicit none
  real(8) :: a(m, m)
  integer :: b(n), work(0:3)
  call headers(a)
  call localities(b)
  call temporaries(b)
  call values_that_outlast(b, 1)
  call shared_scratch(b, work)
  call records()
  call serial_forms(a)
  print '(a)', 'ok'
end program
