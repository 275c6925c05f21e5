! Array statements become loops without temporaries wherever that gives Fortran's result. Here it
! mostly would not. Each expected value is worked out from copies that no statement changes.
module overlap
  use iso_c_binding
  implicit none
  integer, parameter :: size_ = 40
  type pair
    integer :: left, right
  end type
  type fields
    integer :: u(0:size_ - 1), v(size_)
  end type
  type holder
    integer, allocatable :: values(:)
  end type
  integer :: table(size_)
  !$omp declare target(table)
contains
  subroutine expect(got, wanted, code)
    integer, intent(in) :: got(:), wanted(:), code
    integer :: i
    if (size(got) /= size(wanted)) error stop code
    do i = 1, size(got)
      if (got(i) /= wanted(i)) error stop code
    end do
  end subroutine

  elemental integer function plus_first_of_table(x)
    integer, intent(in) :: x
    plus_first_of_table = x + table(1)
  end function

  elemental integer function plus(x, y)
    integer, intent(in) :: x, y
    plus = x + y
  end function

  pure function reversed(x)
    integer, intent(in) :: x(:)
    integer :: reversed(size(x))
    reversed = x(size(x):1:-1)
  end function

  subroutine add_positions(n, x)
    integer, intent(in) :: n
    integer :: x(n), i
    do i = 1, n
      x(i) = x(i) + i
    end do
  end subroutine

  subroutine sections(n, k, x)
    integer, intent(in) :: n, k, x(n)
    integer :: a(n, 12), square(n, n), grid(n, n), i
    a = spread(x, 2, 12)
    square = spread(x, 2, n) + spread(x, 1, n)**2
    grid = square
    !$omp target
    a(2:n, 1) = a(1:n - 1, 1)
    a(1:n - 1, 2) = a(2:n, 2) - a(1:n - 1, 2)
    a(2:n - 1, 3) = a(3:n, 3) + a(1:n - 2, 3)
    a(:, 4) = a(n:1:-1, 4)
    a(k:n, 5) = a(1:n - k + 1, 5)
    a(1:n - 1:2, 6) = a(1:n / 2, 6)
    a(:, 7) = plus(a(:, 7), a(1, 7))
    a(:, 8) = cshift(a(:, 8), -1) + eoshift(a(:, 8), k, 9)
    a(:, 9) = [(a(n + 1 - i, 9), i = 1, n)]
    ! Neighbouring statements over one range, of which the second needs all of the first.
    a(:, 10) = a(:, 10) + 1
    a(:, 11) = a(n:1:-1, 10)
    a(:, 12) = a(:, 12) * a(n, 11)
    grid(2:n, 1:n - 1) = grid(1:n - 1, 2:n)
    !$omp end target
    call expect(a(2:, 1), x(:n - 1), 1)
    call expect(a(:n - 1, 2), x(2:) - x(:n - 1), 2)
    call expect(a(2:n - 1, 3), x(3:) + x(:n - 2), 3)
    call expect(a(:, 4), x(n:1:-1), 4)
    call expect(a(k:, 5), x(:n - k + 1), 5)
    call expect(a(::2, 6), x(:n / 2), 6)
    call expect(a(:, 7), x + x(1), 7)
    call expect(a(:, 8), [x(n), x(:n - 1)] + [x(k + 1:), (9, i = 1, k)], 8)
    call expect(a(:, 9), x(n:1:-1), 9)
    call expect(a(:, 11), x(n:1:-1) + 1, 10)
    call expect(a(:, 12), x * (x(1) + 1), 11)
    call expect([grid(2:, :n - 1)], [square(:n - 1, 2:)], 12)

    grid = square
    !$omp target
    grid = transpose(grid)
    grid(k, :) = grid(:, 1)
    grid(1:3, 1) = matmul(square(1:3, 1:3), grid(1:3, 1))
    !$omp end target
    call expect(grid(k, 2:), square(1, 2:), 13)
    call expect(grid(n, :), square(:, n), 14)
    call expect(grid(1:3, 1), [(sum(square(i, 1:3) * square(1, [1, 2, 1])), i = 1, 3)], 15)
  end subroutine

  subroutine other_names(n, x)
    integer, intent(in) :: n, x(n)
    integer, target :: a(n, 6)
    integer, pointer :: p(:), q(:)
    integer :: b(n), i
    type(fields) :: f
    type(pair) :: pairs(n)
    a = spread(x, 2, 6)
    b = x
    f = fields(x, x)
    pairs%left = x
    pairs%right = -x
    table = x
    !$omp target update to(table)
    !$omp target private(p, q)
    p => a(n:1:-1, 1)
    a(:, 1) = p + 1
    p => a(2:, 2)
    q => a(:n - 1, 2)
    p = q
    p => a(:, 3)
    q => a(:, 4)
    p = 2 * q
    p => a(n:1:-1, 5)
    where (p > 0) a(:, 5) = p
    p => a(:, 6)
    a(:, 6) = reversed(p)
    f%u(1:) = f%u(:n - 2) + f%v(2:)
    pairs(2:) = pairs(:n - 1)
    pairs%left = pairs(n:1:-1)%right
    table = plus_first_of_table(table)
    !$omp end target
    !$omp target update from(table)
    call expect(a(:, 1), x(n:1:-1) + 1, 20)
    call expect(a(2:, 2), x(:n - 1), 21)
    call expect(a(:, 3), 2 * x, 22)
    call expect(a(:, 5), x(n:1:-1), 23)
    call expect(a(:, 6), x(n:1:-1), 24)
    call expect(f%u(1:), x(:n - 1) + x(2:), 25)
    call expect(pairs(:n - 1)%left, -x(n - 1:1:-1), 26)
    call expect(table, x + x(1), 27)

    associate (later => b(2:), earlier => b(:n - 1))
      !$omp target map(b)
      later = earlier
      !$omp end target
    end associate
    call expect(b(2:), x(:n - 1), 28)

    ! Each of these reverses `b`.
    b = x
    associate (backwards => b(n:1:-1))
      !$omp target map(b)
      where (x > 0) b = backwards
      forall (i=1:n) b(i) = backwards(i) + i
      !$omp end target
      !$omp target teams workdistribute map(b)
      b = 2 * backwards
      !$omp end target teams workdistribute
      !$omp target teams workdistribute map(b)
      b = backwards
      !$omp end target teams workdistribute
    end associate
    call expect(b, [(2 * (x(i) + i), i = 1, n)], 29)
  end subroutine

  ! Each element reads `k`, so the two statements cannot share a loop.
  subroutine count_up(n, k, a)
    !$omp declare target
    integer, value :: n, k
    integer :: a(n, 3)
    a(:, 2) = plus(a(:, 2), k)
    k = k + 1
    a(:, 3) = k
  end subroutine

  subroutine changed_between(n, x)
    integer, intent(in) :: n, x(n)
    integer :: a(n, 3), k
    a = spread(x, 2, 3)
    !$omp target
    k = 1
    call count_up(n, k, a)
    associate (earlier => a(k:n - 1, 1))
      k = 2
      a(k:n, 1) = earlier
    end associate
    !$omp end target
    call expect(a(2:, 1), x(:n - 1), 60)
    call expect(a(:, 2), x + 1, 61)
  end subroutine

  subroutine results_in_place(n, x)
    integer, intent(in) :: n, x(n)
    integer, target :: a(n, 2)
    integer, pointer :: p(:)
    integer :: b(n, 3), twice(n, n), i
    integer, allocatable :: rows(:, :), strips(:, :)
    type(pair) :: pairs(n)
    a = spread(x, 2, 2)
    b = spread(x, 2, 3)
    rows = spread(x, 1, 2)
    strips = spread(x, 2, 3)
    pairs = pair(0, 0)
    twice = 0
    forall (i=1:n) twice(i, i) = 2
    associate (second => b(:, 2), third => b(:, 3))
      !$omp target private(p) map(b)
      p => a(:, 1)
      a(:, 1) = matmul(twice, p)
      p => a(:, 2)
      a(:, 2) = cshift(p, 1)
      b(:, 1) = cshift(x, -2)
      b(:, 2) = matmul(twice, second)
      b(:, 3) = reversed(third)
      ! Of these, only the last is contiguous.
      rows(1, :) = reversed(x)
      pairs%left = reversed(x)
      strips(n:1:-1, 1) = reversed(x)
      strips(1:2, 2:3) = matmul(twice(1:2, :), spread(x, 2, 2))
      strips(3:, 2) = reversed(x(3:))
      !$omp end target
    end associate
    call expect(a(:, 1), 2 * x, 70)
    call expect(a(:, 2), [x(2:), x(1)], 71)
    call expect(b(:, 1), [x(n - 1:), x(:n - 2)], 72)
    call expect(b(:, 2), 2 * x, 73)
    call expect(b(:, 3), x(n:1:-1), 74)
    call expect([rows(1, :), rows(2, :), pairs%left], [x(n:1:-1), x, x(n:1:-1)], 75)
    call expect([strips], [x, 2 * x(:2), x(n:3:-1), 2 * x(:2), x(3:)], 76)
  end subroutine

  subroutine shared_storage(x)
    integer, intent(in) :: x(size_)
    integer :: whole(size_), tail(size_ - 1)
    equivalence(whole(2), tail(1))
    whole = x
    tail = whole(:size_ - 1) + 1
    call expect(tail, x(:size_ - 1) + 1, 30)
    whole = x
    call from_inside
    call expect(tail, x(:size_ - 1), 31)
  contains
    subroutine from_inside
      tail = whole(:size_ - 1)
    end subroutine
  end subroutine

  subroutine masks(n, x)
    integer, intent(in) :: n, x(n)
    integer :: a(n, 12), order(n), i
    a = spread(x, 2, 12)
    order = [(n + 1 - i, i = 1, n)]
    !$omp target
    where (a(:n - 1, 1) > 0) a(2:, 1) = a(:n - 1, 1)
    where (mod(a(:, 2), 2) == 0)
      a(:, 2) = a(:, 2) + 1
      a(:, 3) = a(:, 2)
    elsewhere(a(:, 3) > 100)
      a(:, 3) = 1000 / mod(a(:, 2), 2)
    elsewhere
      a(:, 3) = 0
    end where
    where (x > 0)
      a(:, 4) = 1
      a(:, 5) = sum(a(:, 4))
    end where
    where (x > 0)
      a(:, 6) = -x
      a(:, 7) = a(n:1:-1, 6)
    end where
    forall (i=2:n) a(i, 8) = a(i - 1, 8)
    forall (i=n - 1:1:-1) a(i, 9) = plus(a(i + 1, 9), i)
    forall (i=1:n - 1)
      a(i, 10) = 0
      a(i, 11) = a(i + 1, 10)
    end forall
    a(order, 12) = a(:, 12)
    !$omp end target
    call expect(a(2:, 1), x(:n - 1), 40)
    call expect(a(:, 3), merge(x + 1, merge(1000, 0, x > 100), mod(x, 2) == 0), 41)
    call expect(a(:, 5), [(n, i = 1, n)], 42)
    call expect(a(:, 7), -x(n:1:-1), 43)
    call expect(a(2:, 8), x(:n - 1), 44)
    call expect(a(:n - 1, 9), x(2:) + order(n:2:-1), 45)
    call expect(a(:n - 2, 11), [(0, i = 3, n)], 46)
    call expect(a(:, 12), x(n:1:-1), 47)
  end subroutine

  subroutine reallocation(n, x, a, facts)
    !$omp declare target
    integer, intent(in) :: n, x(0:n - 1)
    integer, intent(out) :: a(n, 4), facts(6)
    integer, allocatable :: t(:)
    integer :: i
    t = x
    facts(1) = lbound(t, 1)
    t = t(n - 1:0:-1)
    facts(2) = lbound(t, 1)
    a(:, 1) = t
    t = t(:n - 3) + 1
    facts(3:4) = [lbound(t, 1), size(t)]
    a(:, 2) = [t, 0, 0]
    t = [(t(1) + i, i = 1, n)]
    a(:, 3) = t
    t = [7, t(2:)]
    a(:, 4) = t
    t = x(5:4)
    facts(5) = merge(size(t), -1, allocated(t))
    t = [(size(t) + i, i = 1, n)]
    facts(6) = t(1)
  end subroutine

  subroutine temporaries(n, x)
    integer, intent(in) :: n, x(n)
    integer :: a(n, 4), b(3, n), facts(6), found(4), i
    b = spread(x, 1, 3)
    !$omp target
    call reallocation(n, x, a, facts)
    call add_positions(n, b(1, :))
    call add_positions(3, b(2, 3:1:-1))
    call add_positions(0, b(3, n:1))
    found = [findloc(x, x(3)), findloc(x > 0, .true., 1, back=.true.), &
             findloc(x, x(2), 1, mask=x /= x(2)), findloc(x(2:1), x(2))]
    !$omp end target
    call expect(facts, [0, 0, 1, n - 2, 0, 1], 50)
    call expect(a(:, 1), x(n:1:-1), 51)
    call expect(a(:n - 2, 2), x(n:3:-1) + 1, 52)
    call expect(a(:, 3), [(x(n) + 1 + i, i = 1, n)], 53)
    call expect(a(1:2, 4), [7, x(n) + 3], 54)
    call expect(b(1, :), [(x(i) + i, i = 1, n)], 55)
    call expect(b(2, :4), x(:4) + [3, 2, 1, 0], 56)
    call expect(found, [3, n, 0, 0], 57)
  end subroutine

  elemental integer function held_at(record, i)
    type(holder), intent(in) :: record
    integer, intent(in) :: i
    held_at = record%values(i)
  end function

  function reversed_at(address) result(values)
    type(c_ptr), intent(in) :: address
    integer :: values(size_), i
    integer, pointer :: found(:)
    call c_f_pointer(address, found, [size_])
    do i = 1, size_
      values(i) = found(size_ + 1 - i)
    end do
  end function

  function reversed_behind(address) result(values)
    integer(c_intptr_t), intent(in) :: address
    integer :: values(size_), found(size_), i
    pointer (start, found)
    start = address
    do i = 1, size_
      values(i) = found(size_ + 1 - i)
    end do
  end function

  !> The right side reads the left, though it names neither that nor a pointer to it.
  subroutine hidden_reads(n, x)
    integer, intent(in) :: n, x(n)
    integer :: order(n), whole(size_), i
    integer(2) :: halves(2 * size_)
    equivalence (whole, halves)
    integer, target :: a(size_)
    type(holder) :: record
    type(c_ptr) :: address
    integer(c_intptr_t) :: number
    order = [(i, i = n, 1, -1)]
    record%values = x
    record%values(:) = held_at(record, order)
    call expect(record%values, x(order), 60)
    forall (i = 1:n) record%values(i) = held_at(record, n + 1 - i)
    call expect(record%values, x, 61)
    where (order > 0) record%values = held_at(record, order)
    call expect(record%values, x(order), 62)
    a = x
    address = c_loc(a)
    number = transfer(address, number)
    a = reversed_at(address)
    call expect(a, x(order), 63)
    a = reversed_behind(number)
    call expect(a, x, 64)
    whole = x
    call reverse_by_halves()
    call expect(whole, x(order), 65)
  contains
    subroutine reverse_by_halves()
      whole = halves(2 * size_ - 1:1:-2)
    end subroutine
  end subroutine
end module

program array_overlap
  use overlap
  implicit none
  integer :: x(size_), i
  x = [(1 + mod(37 * i, 211), i = 1, size_)]
  call sections(size_, 3, x)
  call other_names(size_, x)
  call changed_between(size_, x)
  call results_in_place(size_, x)
  call shared_storage(x)
  call masks(size_, x)
  call temporaries(size_, x)
  call hidden_reads(size_, x)
end program
