! Arrays of records with allocatable components, partial maps, and a mapper over a ring of pointers.
module deep_types
  implicit none
  type :: cell
    integer :: id
    real(8), allocatable :: mass(:)
  end type
  type :: mesh
    integer :: unused(100), edge(10), steps
    type(cell), allocatable :: cells(:)
  end type
  type :: node
    integer :: value
    type(node), pointer :: next => null()
  end type
  !$omp declare mapper(node :: n) map(n%value, n%next)
end module

program deep_records
  use deep_types
  implicit none
  type(mesh) :: m
  type(cell) :: row(5)
  type(node), target :: first, second
  integer :: i

  allocate(m%cells(12))
  do i = 1, 12
    m%cells(i)%id = i
    if (i /= 4) allocate(m%cells(i)%mass(i), source=1d0)
  end do
  m%unused = 0
  m%edge = 0
  m%steps = 0
  !$omp target teams distribute parallel do
  do i = 1, 12
    if (allocated(m%cells(i)%mass)) m%cells(i)%mass(i) = m%cells(i)%id + size(m%cells(i)%mass)
    m%cells(i)%id = -i
  end do
  do i = 1, 12
    if (m%cells(i)%id /= -i .or. (allocated(m%cells(i)%mass) .neqv. i /= 4)) stop 1
    if (i /= 4) then
      if (sum(m%cells(i)%mass) /= 3 * i - 1) stop 2
    end if
  end do

  !$omp target map(tofrom: m%edge(3:5), m%steps, m%cells(7)%mass)
  m%edge(3:5) = 6
  m%steps = 1
  m%cells(7)%mass = 0
  !$omp end target
  if (sum(m%edge) /= 18 .or. m%steps /= 1 .or. any(m%cells(7)%mass /= 0)) stop 3

  do i = 1, 5
    row(i)%id = 0
    allocate(row(i)%mass(2), source=real(i, 8))
  end do
  !$omp target map(tofrom: row(2:4))
  do i = 2, 4
    row(i)%id = int(sum(row(i)%mass))
  end do
  !$omp end target
  if (any(row%id /= [0, 4, 6, 8, 0])) stop 4

  first%value = 1
  second%value = 2
  first%next => second
  second%next => first
  !$omp target map(tofrom: first)
  first%next%value = first%next%value + 10
  !$omp end target
  if (second%value /= 12 .or. .not. associated(first%next, second)) stop 5
end program
