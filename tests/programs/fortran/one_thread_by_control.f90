! A loop that a clause or control variable leaves to one thread runs in order.
program one_thread_by_control
  use omp_lib
  implicit none
  integer, parameter :: n = 20000
  integer :: a(n), b(100, 6), i, j, again, threads, others

  call omp_set_num_threads(1)
  do again = 1, 2
    a = 1
    !$omp parallel do
    do i = 2, n
      if (a(i) > 0) a(i) = a(i) + a(i - 1)
    end do
    if (a(n) /= n) stop 1
  end do

  ! On the host, a target region inherits the count, even beside a region that asks for more.
  a = 1
  threads = 0
  !$omp target if(.false.) map(threads, others)
  !$omp parallel reduction(+: threads)
  threads = threads + 1
  !$omp do
  do i = 2, n
    if (a(i) > 0) a(i) = a(i) + a(i - 1)
  end do
  !$omp end parallel
  !$omp parallel num_threads(3)
  !$omp atomic write
  others = 1
  !$omp end parallel
  !$omp end target
  if (threads /= 1 .or. a(n) /= n) stop 2

  ! However many teams there are, each runs its inner loop alone.
  b = 1
  !$omp target teams distribute thread_limit(1)
  do j = 1, 6
    !$omp parallel do
    do i = 2, 100
      if (b(i, j) > 0) b(i, j) = b(i, j) + b(i - 1, j)
    end do
  end do
  if (any(b(100, :) /= 100)) stop 3

  ! A kernel sets its own device's variables.
  b = 1
  !$omp target
  call omp_set_max_active_levels(0)
  !$omp parallel do num_threads(4)
  do i = 2, 100
    if (b(i, 1) > 0) b(i, 1) = b(i, 1) + b(i - 1, 1)
  end do
  !$omp end target
  if (b(100, 1) /= 100) stop 4

  ! A host region gets all of its threads, though its loop has fewer iterations.
  call omp_set_num_threads(5)
  do again = 1, 2
    threads = 0
    !$omp parallel reduction(+: threads)
    threads = threads + 1
    !$omp do
    do j = 1, 2
      do i = j, n, 2
        a(i) = j
      end do
    end do
    !$omp end parallel
    if (threads /= 5) stop 5
  end do
end program
