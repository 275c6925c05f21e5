! Sections that interleave share no element, so each is mapped, counted and copied by itself.
program interleaved_sections
  implicit none
  call one_after_another
  call on_one_construct
  call rows
  call through_components
  call columns_of_records
  print '(a)', 'ok'
contains
  subroutine one_after_another
    integer, target :: a(20)
    integer, pointer :: odd(:), even(:), fourth(:)
    a = 1
    odd => a(1::2)
    even => a(20:2:-2)
    fourth => a(1::4)
    !$omp target enter data map(to: odd)
    even = 2
    !$omp target enter data map(to: even)
    !$omp target map(tofrom: fourth)
    fourth = fourth + even(1)
    even(1) = 7
    !$omp end target
    !$omp target exit data map(from: odd)
    if (any(a(1::4) /= 3) .or. any(a(3::4) /= 1)) stop 1
    a(1) = 5
    !$omp target map(tofrom: a(1:1))
    a(1) = a(1) + 1
    !$omp end target
    !$omp target exit data map(from: even)
    if (a(1) /= 6 .or. a(20) /= 7 .or. any(a(2:18:2) /= 2)) stop 2
  end subroutine

  subroutine on_one_construct
    integer, target :: a(10)
    integer, pointer :: odd(:), even(:)
    a = 1
    odd => a(1::2)
    even => a(2::2)
    !$omp target enter data map(to: odd, even)
    !$omp target
    odd = 2
    even = 3
    !$omp end target
    !$omp target exit data map(from: odd)
    !$omp target exit data map(from: even)
    if (any(odd /= 2) .or. any(even /= 3)) stop 3
  end subroutine

  subroutine rows
    integer :: m(6, 5), i, j
    m = 0
    do i = 5, 1, -2
      m(i, :) = i
      !$omp target enter data map(to: m(i, :))
    end do
    m(2, :) = -2
    !$omp target teams distribute parallel do map(from: m(4, :))
    do j = 1, 5
      m(4, j) = j
    end do
    do i = 1, 5, 2
      !$omp target teams distribute parallel do map(tofrom: m(i, :))
      do j = 1, 5
        m(i, j) = m(i, j) + 10
      end do
    end do
    ! Only the rows that are present take part.
    !$omp target update from(m)
    if (any(m(:, 2) /= [11, -2, 13, 2, 15, 0])) stop 4
    m(:, 3) = 9
    !$omp target update to(m(:, 3))
    do i = 1, 5, 2
      !$omp target exit data map(from: m(i, :))
    end do
    if (any(m(:, 3) /= 9) .or. any(m(:, 5) /= [11, -2, 13, 5, 15, 0])) stop 5

    ! A contiguous block in the gap of a later section, and halos that cross.
    !$omp target data map(tofrom: m(3:4, 2))
    !$omp target map(tofrom: m(1:2, :))
    m(1:2, :) = 1
    !$omp end target
    !$omp end target data
    if (any(m(:, 2) /= [1, 1, 13, 2, 15, 0])) stop 6
  end subroutine

  subroutine through_components
    type :: colours
      integer, pointer :: red(:), black(:)
    end type
    type(colours) :: c
    integer, target :: a(8)
    a = 1
    c%red => a(1::2)
    c%black => a(2::2)
    !$omp target data map(to: c%red)
    call add_one(c%red, c%black)
    !$omp end target data
    !$omp target map(to: c%black) map(from: c%red)
    c%red = c%black + 1
    !$omp end target
    if (any(a /= [3, 2, 3, 2, 3, 2, 3, 2])) stop 7
  end subroutine

  subroutine columns_of_records
    type :: point
      integer :: x, y
    end type
    type(point), target :: points(6)
    integer, pointer :: x(:), y(:)
    points = point(4, 0)
    x => points%x
    y => points%y
    !$omp target data map(to: x)
    call add_one(x, y)
    if (any(points%y /= 5)) stop 8
    !$omp end target data
  end subroutine

  subroutine add_one(from, to)
    integer :: from(:), to(:), i
    !$omp target teams distribute parallel do
    do i = 1, size(to)
      to(i) = from(i) + 1
    end do
  end subroutine
end program
