! What no clause of TARGET names is mapped, unless it is a number or a logical. A task shares what its
! team shares, and copies the rest.
module sharing_state
  integer :: grid(4), level
  real, allocatable :: field(:)
  character(3) :: tag
end module

program implicit_sharing
  use sharing_state
  implicit none
  character(4) :: word
  integer :: seen(2), own, scalar, i

  grid = 0
  level = 1
  field = [0., 0.]
  word = 'host'
  tag = 'old'
  !$omp target
  word = 'work'
  !$omp parallel num_threads(1) shared(grid, field, level, tag)
  grid(2) = level
  field(2) = 5
  tag = 'new'
  level = 9
  !$omp end parallel
  !$omp end target
  if (word /= 'work' .or. tag /= 'new') error stop 1
  if (grid(2) /= 1 .or. field(2) /= 5 .or. level /= 1) error stop 2

  !$omp target firstprivate(word)
  word = 'lost'
  !$omp end target
  if (word /= 'work') error stop 3

  seen = 0
  scalar = 1
  !$omp target parallel private(own)
  own = 1
  !$omp single
  !$omp task
  own = 2
  scalar = 2
  grid(1) = 7
  !$omp end task
  !$omp taskwait
  seen = [own, scalar]
  !$omp taskloop
  do i = 3, 4
    grid(i) = i
  end do
  !$omp end single
  !$omp end target parallel
  if (any(seen /= [1, 2]) .or. any(grid /= [7, 1, 3, 4]) .or. scalar /= 1) error stop 4
end program
