! private and firstprivate on target: the kernel starts from the host's value, never from the one
! that is present, nothing comes back, and all teams share the one copy.
program target_private_copies
  implicit none
  type :: bag
    integer :: count = 7
    integer, allocatable :: items(:)
  end type
  integer, target :: fixed(50), goal(3), other(2) = 0
  integer, allocatable :: grown(:), spare(:), empty(:)
  integer, pointer :: link(:), alias(:)
  integer :: out(6), tickets, drawn(200), i, mine
  complex(8) :: z
  character(6) :: text
  type(bag) :: b

  fixed = 1
  allocate(grown(-2:7), source=3)
  allocate(spare(4), source=9)
  z = (1d0, 2d0)
  text = 'before'
  call enter(fixed)
  fixed = 2
  !$omp target firstprivate(fixed, grown, z, text, empty) private(spare) map(from: out)
  fixed(1) = 100
  grown(-2) = 100
  spare = 1
  z = 2 * z
  text(1:1) = 'B'
  out = [sum(fixed), sum(grown), sum(spare), int(aimag(z)), merge(1, 0, text == 'Before'), &
         merge(1, 0, allocated(empty))]
  !$omp end target
  call leave(fixed)
  if (any(out /= [198, 127, 4, 4, 1, 0])) stop 1
  if (any(fixed /= 2) .or. any(grown /= 3) .or. any(spare /= 9)) stop 2
  if (z /= (1d0, 2d0) .or. text /= 'before') stop 3

  ! The copy keeps its value while the original changes under another name.
  alias => fixed
  !$omp target firstprivate(fixed) map(tofrom: alias) map(from: out)
  alias(1) = 50
  out = fixed(1)
  !$omp end target
  if (out(1) /= 2 .or. fixed(1) /= 50) stop 4

  ! Of a pointer, only the association is private.
  goal = 1
  link => goal
  !$omp target firstprivate(link) map(tofrom: goal)
  link(2) = 8
  nullify(link)
  !$omp end target
  if (goal(2) /= 8 .or. .not. associated(link)) stop 5

  ! An array that is only compared with must still have its device address.
  alias => other
  !$omp target map(to: alias) map(from: out)
  out = merge(1, 0, associated(alias, other))
  !$omp end target
  if (out(1) /= 1) stop 9

  !$omp target firstprivate(grown) map(from: out)
  out(1) = sum(grown)
  deallocate(grown)
  allocate(grown(2), source=4)
  out(2:) = sum(grown)
  !$omp end target
  if (out(1) /= 30 .or. out(2) /= 8 .or. size(grown) /= 10) stop 6

  b%items = [1, 2, 3]
  !$omp target firstprivate(b) map(from: out)
  b%items(1) = 10
  out = b%count + sum(b%items)
  !$omp end target
  if (out(1) /= 22 .or. b%items(1) /= 1) stop 7

  tickets = 0
  !$omp target teams distribute parallel do private(mine) map(from: drawn)
  do i = 1, 200
    !$omp atomic capture
    tickets = tickets + 1
    mine = tickets
    !$omp end atomic
    drawn(i) = mine
  end do
  if (sum(drawn) /= 200 * 201 / 2 .or. tickets /= 0) stop 8
contains
  subroutine enter(a)
    integer :: a(50)
    !$omp target enter data map(to: a)
  end subroutine
  subroutine leave(a)
    integer :: a(50)
    !$omp target exit data map(release: a)
  end subroutine
end program
