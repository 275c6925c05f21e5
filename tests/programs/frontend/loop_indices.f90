! Who owns the index of a loop, and who can read its last value.
module counters
  implicit none
  integer :: shared_index
  !$omp declare target(shared_index)
contains
  integer function last_index()
    !$omp declare target
    last_index = shared_index
  end function
end module

program loop_indices
  use counters
  implicit none
  integer :: i, j, seen, v(8)
  integer, target :: k
  integer, pointer :: alias

  ! Each team has its own index of an ordinary loop, so the original is left alone.
  i = -1
  j = -2
  !$omp teams num_teams(2) reduction(max: seen)
  do i = 1, 8
    seen = i
  end do
  !$omp end teams
  !$omp teams distribute num_teams(2)
  do i = 1, 8
    do j = 1, i
      v(i) = j
    end do
  end do
  if (i /= -1 .or. j /= -2 .or. sum(v) /= 36) error stop 1

  !$omp target map(tofrom: j, v)
  !$omp teams distribute num_teams(4)
  do i = 1, 8
    do j = 1, i
      v(i) = 2*j
    end do
  end do
  !$omp end target
  if (j /= -2 .or. sum(v) /= 72) error stop 2

  ! The index of LOOP is lastprivate, whoever reads it.
  !$omp target map(from: seen, v)
  !$omp loop bind(thread)
  do shared_index = 1, 8
    v(shared_index) = 0
  end do
  seen = last_index()
  !$omp end target
  if (seen /= 9) error stop 3

  !$omp target map(from: seen, v)
  !$omp loop bind(thread)
  do i = 1, 5
    v(i) = 0
  end do
  seen = twice()
  !$omp end target
  if (seen /= 12) error stop 4

  !$omp target teams loop map(from: j, v)
  do j = 1, 7
    v(j) = 0
  end do
  if (j /= 8) error stop 5

  alias => k
  !$omp parallel loop
  do k = 1, 6
    v(k) = 0
  end do
  if (alias /= 7) error stop 6

  ! An inner DO CONCURRENT reduces a local of the outer one.
  do concurrent(i=1:8) local(seen) shared(v) default(none)
    seen = 0
    do concurrent(j=1:i) reduce(+: seen)
      seen = seen + j
    end do
    v(i) = seen
  end do
  if (sum(v) /= 120) error stop 7
contains
  integer function twice()
    !$omp declare target
    twice = 2*i
  end function
end program
