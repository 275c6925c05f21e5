! A section that is not contiguous takes its whole span on the device, but only its own elements
! travel: rows and blocks of explicit, allocatable and assumed-shape arrays, reversed pointers, text.
program sections_move_only_their_elements
  implicit none
  integer, target :: grid(7, 9), want(7, 9), line(40)
  integer, allocatable :: cube(:, :, :)
  integer, pointer :: back(:)
  character(5) :: words(4)
  integer :: i

  grid = 1
  !$omp target enter data map(to: grid)
  !$omp target
  grid = 2
  !$omp end target
  !$omp target update from(grid(3, :), grid(5:6, 2:4))
  want = 1
  want(3, :) = 2
  want(5:6, 2:4) = 2
  if (any(grid /= want)) stop 1
  call fetch_block(grid, 7, 9)
  want(1:2, 8:9) = 2
  if (any(grid /= want)) stop 2
  call fetch(grid(7, 1:9:4))
  want(7, 1:9:4) = 2
  if (any(grid /= want)) stop 3
  !$omp target exit data map(delete: grid)

  allocate(cube(-1:2, 0:4, 3), source=1)
  !$omp target data map(tofrom: cube(0:1, 1:2, 2:3))
  cube = 5
  !$omp target map(cube(0:1, 1:2, 2:3))
  cube(0:1, 1:2, 2:3) = cube(0:1, 1:2, 2:3) + 1
  !$omp end target
  !$omp end target data
  if (any(cube(0:1, 1:2, 2:3) /= 2) .or. count(cube == 5) /= 52) stop 4

  line = 0
  back => line(37:1:-4)
  !$omp target data map(tofrom: back)
  line = -1
  !$omp target teams distribute parallel do
  do i = 1, 10
    back(i) = back(i) + i
  end do
  !$omp end target data
  if (any(back /= [(i, i = 1, 10)]) .or. count(line == -1) /= 30) stop 5

  words = 'start'
  !$omp target enter data map(to: words)
  words = 'later'
  !$omp target update from(words(2:3))
  if (any(words /= ['later', 'start', 'start', 'later'])) stop 6
  words = 'again'
  call fetch_last(words)
  if (any(words /= ['again', 'again', 'again', 'start'])) stop 7
  !$omp target exit data map(delete: words)
contains
  subroutine fetch_block(a, rows, columns)
    integer :: rows, columns, a(rows, columns)
    !$omp target update from(a(1:2, 8:9))
  end subroutine
  subroutine fetch(a)
    integer :: a(:)
    !$omp target update from(a)
  end subroutine
  subroutine fetch_last(text)
    character(*) :: text(4)
    !$omp target update from(text(4:4))
  end subroutine
end program
