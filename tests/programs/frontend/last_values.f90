! LASTPRIVATE on DISTRIBUTE and LOOP, the index of a LOOP, and the locals of DO CONCURRENT in a kernel.
program last_values
  implicit none
  integer :: i, j, t, pair(0:1), v(40), seen, step
  real(8) :: x

  step = -3
  !$omp target teams distribute parallel do collapse(2) lastprivate(i, j, pair) default(none) shared(step)
  do j = 1, 5
    do i = 20, 1, step
      pair = [i, j]
      if (i < 10) cycle
      pair = 0
    end do
  end do
  if (i /= -1 .or. j /= 6 .or. any(pair /= [2, 5])) error stop 1

  !$omp target map(from: x, v)
  !$omp teams num_teams(3)
  !$omp distribute lastprivate(x)
  rows: do j = 1, 4
    !$omp parallel do lastprivate(x)
    do i = 1, 10
      x = i + 10*j
      v(i + 10*(j - 1)) = i
    end do
    if (j > 2) cycle rows
    x = 0
  end do rows
  !$omp end teams
  !$omp end target
  if (x /= 50 .or. sum(v) /= 220) error stop 2

  !$omp target map(from: seen, v)
  !$omp loop bind(thread)
  do i = 1, 40, 2
    v(i:i + 1) = i
  end do
  seen = i
  !$omp end target
  if (seen /= 41) error stop 3

  !$omp parallel
  !$omp loop lastprivate(i)
  do i = 1, 40
    v(i) = 0
  end do
  !$omp end parallel
  if (i /= 41) error stop 4

  t = 5
  seen = 0
  !$omp target map(tofrom: seen, t)
  do concurrent(i=1:4) local_init(t) reduce(+: seen)
    t = t + i
    do concurrent(j=1:2) local(pair) reduce(+: seen)
      pair = [t, j]
      seen = seen + pair(0)*pair(1)
    end do
  end do
  !$omp end target
  if (seen /= 90 .or. t /= 5) error stop 5
end program
