! Allocatables, pointers and derived types with allocatable components, made and copied within a
! kernel by many threads at once.
module allocation
  implicit none
  type leaf
    integer :: tag = 7
    real(8), allocatable :: values(:)
  end type
  type tree
    type(leaf) :: pair(2)
    type(leaf), allocatable :: more(:)
    character(:), allocatable :: name
    integer, pointer :: link(:) => null()
    type(tree), allocatable :: next
  end type
  type, extends(leaf) :: heavy
    integer, allocatable :: extra(:)
  end type
contains
  integer function intrinsic_types(n) result(wrong)
    !$omp declare target
    integer, intent(in) :: n
    integer, allocatable, target :: a(:), b(:), grid(:, :)
    integer, pointer :: p(:), view(:, :)
    character(:), allocatable :: text
    character(12) :: message
    integer :: i, stat

    wrong = 0
    a = [(i, i = 1, n)]
    a = [a, a(n:1:-1)]
    if (size(a) /= 2 * n .or. a(n + 1) /= n .or. a(2 * n) /= 1) wrong = 1
    allocate(b(-1:2 * n - 2), source=a)
    if (lbound(b, 1) /= -1 .or. b(-1) /= 1) wrong = 2
    message = ''
    allocate(b(3), stat=stat, errmsg=message)
    if (stat == 0 .or. message == '') wrong = 3
    deallocate(b)
    deallocate(b, stat=stat)
    if (stat == 0) wrong = 4
    call move_alloc(a, b)
    if (allocated(a) .or. size(b) /= 2 * n) wrong = 5
    allocate(a, mold=b)
    allocate(grid(0:1, n), source=3)
    if (size(a) /= 2 * n .or. sum(grid) /= 6 * n) wrong = 6

    view(0:1, 1:n) => b
    p => b(::2)
    if (view(1, n) /= 1 .or. .not. associated(p, b(::2)) .or. associated(p, b)) wrong = 7
    allocate(p(n))
    p = n
    if (sum(p) /= n * n) wrong = 8
    deallocate(p)
    if (associated(p)) wrong = 9

    text = 'ab'
    text = text // repeat('c', n)
    if (len(text) /= n + 2 .or. text(2:3) /= 'bc') wrong = 10
  end function

  integer function derived_types(n) result(wrong)
    !$omp declare target
    integer, intent(in) :: n
    type(tree) :: first, second
    type(leaf), allocatable :: leaves(:)
    class(leaf), allocatable :: some, other

    wrong = 0
    if (first%pair(2)%tag /= 7 .or. allocated(first%more) .or. associated(first%link)) wrong = 11
    allocate(first%more(n), first%next)
    first%more(n)%values = [1d0, 2d0]
    first%pair(2)%values = [3d0]
    first%name = 'first'
    first%next%name = 'inner'
    second = first
    first%more(n)%values = 0
    first%pair(2)%values = 0
    first%next%name(1:1) = 'x'
    if (sum(second%more(n)%values) /= 3 .or. second%pair(2)%values(1) /= 3) wrong = 12
    if (second%more(1)%tag /= 7 .or. second%next%name /= 'inner') wrong = 13
    leaves = [second%more, second%pair]
    leaves(1:2) = leaves(n + 2:n + 1:-1)
    first = second%next
    if (first%name /= 'inner' .or. allocated(first%more)) wrong = 14
    if (size(leaves) /= n + 2 .or. leaves(1)%values(1) /= 3) wrong = 15

    allocate(heavy :: some)
    select type (some)
    type is (heavy)
      some%extra = [n, n]
    end select
    other = some
    deallocate(some)
    select type (other)
    class is (heavy)
      if (sum(other%extra) /= 2 * n .or. other%tag /= 7) wrong = 16
    class default
      wrong = 17
    end select
    if (same_type_as(some, other) .or. .not. extends_type_of(other, some)) wrong = 18
  end function
end module

program runtime_allocation
  use allocation
  implicit none
  integer :: wrong(40), i

  !$omp target teams distribute parallel do map(from: wrong)
  do i = 1, 40
    wrong(i) = max(intrinsic_types(1 + mod(i, 9)), derived_types(1 + mod(i, 5)))
  end do
  if (any(wrong /= 0)) stop maxval(wrong)
end program
