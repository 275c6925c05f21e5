! Loops that look independent to a careless vectoriser: state carried in private variables, guards
! that protect a division or an access, early exits, and a clause that asks for one thread.
program lane_hazards
  implicit none
  integer, parameter :: n = 1003
  integer :: a(n), b(n), want(n), window(8), first, last, i, k, t, none
  integer, allocatable :: own(:)
  real(8) :: x(n), best

  a = [(mod(i*37, 11) - 3, i=1, n)]
  !$omp target teams distribute parallel do private(window, k, t) map(to: a) map(from: b)
  do i = 1, n
    do k = 1, 8
      window(k) = i*k
    end do
    window(1 + mod(abs(a(i)), 8)) = 0
    t = 0
    do k = 1, 8
      t = t + window(k)
    end do
    b(i) = t
  end do
  if (any(b /= [(i*(36 - 1 - mod(abs(a(i)), 8)), i=1, n)])) stop 1

  !$omp target teams distribute parallel do map(to: a) map(from: b)
  do i = 1, n
    b(i) = 0
    if (a(i) /= 0) b(i) = 1000/a(i)
    if (a(i) == 100) b(i) = a(i + 100000000)
  end do
  do i = 1, n
    if (a(i) /= 0) then
      if (b(i) /= 1000/a(i)) stop 2
    end if
  end do

  b = 1
  none = 0
  !$omp target teams distribute parallel do if(none > 0) num_teams(1) map(tofrom: b)
  do i = 2, n
    b(i) = b(i - 1) + 1
  end do
  if (b(n) /= n) stop 3
  !$omp target parallel do num_threads(1) map(tofrom: b)
  do i = 2, n
    b(i) = b(i - 1) + 2
  end do
  if (b(n) /= 2*n - 1) stop 4
  !$omp target simd safelen(2) map(tofrom: b)
  do i = 3, n
    b(i) = b(i - 2) + 1
  end do
  if (b(n) /= (n + 1)/2) stop 5

  ! Each thread sets its table up once, in whichever iteration it meets first.
  first = 1
  !$omp target teams distribute parallel do firstprivate(first) private(window) map(from: b)
  do i = 1, n
    if (first == 1) window = [(k*k, k=1, 8)]
    first = 0
    b(i) = window(1 + mod(i, 8))
  end do
  if (any(b /= [((1 + mod(i, 8))**2, i=1, n)])) stop 6

  allocate (own(3))
  !$omp target teams distribute parallel do private(own) map(from: b)
  do i = 1, n
    own(1 + mod(i, 3)) = i
    own(1 + mod(i + 1, 3)) = 1
    b(i) = own(1 + mod(i, 3)) + own(1 + mod(i + 1, 3))
  end do
  if (any(b /= [(i + 1, i=1, n)])) stop 7

  want = [(findloc(a(i:), 7, 1), i=1, n)]
  last = -1
  !$omp target parallel do private(k) lastprivate(last) map(to: a) map(from: b) map(tofrom: last)
  do i = 1, n
    b(i) = 0
    do k = i, n
      if (a(k) /= 7) cycle
      b(i) = k - i + 1
      exit
    end do
    last = 3*i
  end do
  if (any(b /= want) .or. last /= 3*n) stop 8

  x = [(sin(0.1d0*i), i=1, n)]
  best = -2
  !$omp target teams distribute parallel do reduction(max: best) schedule(dynamic) map(to: x)
  do i = 1, n
    if (x(i) > best) best = x(i)
  end do
  if (best /= maxval(x)) stop 9

  t = 5
  !$omp target map(tofrom: t) map(to: a)
  !$omp simd reduction(+: t) collapse(2)
  do k = 1, a(1) + 1
    do i = 1, n + a(1) - 1
      t = t + a(i)*i
    end do
  end do
  !$omp end target
  if (t /= 5 + 2*sum(a*[(i, i=1, n)])) stop 10
  print '(a)', 'ok'
end program
