! A type's default mapper, declared in another file or predefined, applies on every construct.
program default_mappers
  use mapped_types
  implicit none
  call declared
  call predefined
  call component_by_component
  call local_mapper
  print '(a)', 'ok'
contains
  subroutine declared
    type(holder) :: many(3)
    type(wrapper) :: w
    integer :: i
    do i = 1, 3
      many(i)%n = 2
      allocate (many(i)%v(2), source=0)
    end do
    w%inner%n = 1
    allocate (w%inner%v(1), source=0)
    !$omp target enter data map(to: many, w)
    many(2)%v = 4
    w%inner%v = 5
    !$omp target update to(many(2:3), w)
    !$omp target
    many(1)%v = many(2)%v + w%inner%v(1)
    w%inner%v = 6
    !$omp end target
    !$omp target update from(many, w%inner)
    if (any(many(1)%v /= 9) .or. w%inner%v(1) /= 6) stop 1
    !$omp target exit data map(delete: many, w)

    !$omp target map(tofrom: w%inner)
    w%inner%v = 7
    !$omp end target
    if (w%inner%v(1) /= 7) stop 2
  end subroutine

  subroutine predefined
    type(mesh) :: m
    type(field), allocatable :: row(:)
    allocate (m%one%v(2), source=0)
    m%cells = [m%one, m%one]
    row = m%cells
    !$omp target data map(to: m, row)
    m%one%v = 1
    m%cells(2)%v = 2
    row(1)%v = 3
    !$omp target update to(m, row)
    !$omp target
    m%cells(1)%v = m%one%v + m%cells(2)%v + row(1)%v
    row(2)%v = 4
    !$omp end target
    !$omp target update from(m%cells, row(2))
    if (any(m%cells(1)%v /= 6) .or. any(row(2)%v /= 4)) stop 3
    !$omp end target data
  end subroutine

  ! The deep copy that is written out by hand, for compilers that make none.
  subroutine component_by_component
    type(mesh) :: m
    integer :: i
    allocate (m%cells(2))
    allocate (m%cells(1)%v(2), m%cells(2)%v(2))
    !$omp target enter data map(to: m%cells)
    do i = 1, 2
      m%cells(i)%v = i
      !$omp target enter data map(to: m%cells(i)%v)
    end do
    !$omp target
    m%cells(1)%v = m%cells(1)%v + m%cells(2)%v
    !$omp end target
    do i = 1, 2
      !$omp target exit data map(from: m%cells(i)%v)
    end do
    !$omp target exit data map(delete: m%cells)
    if (any(m%cells(1)%v /= 3)) stop 4
  end subroutine

  subroutine local_mapper
    type :: list
      integer, pointer :: v(:)
    end type
    !$omp declare mapper(list :: l) map(l%v)
    type(list) :: x
    allocate (x%v(2), source=0)
    !$omp target data map(to: x)
    !$omp target
    x%v = 8
    !$omp end target
    !$omp target update from(x)
    if (any(x%v /= 8)) stop 5
    !$omp end target data
  end subroutine
end program
