! single with copyprivate, masked, sections, tasks, nested critical and barriers, in a region that
! has the whole team and in one that leaves threads spare.
program team_constructs
  use omp_lib
  implicit none
  call exercise(64)
  call exercise(5)
  call exercise(1)
  print '(a)', 'ok'
contains
  subroutine exercise(wanted)
    integer, intent(in) :: wanted
    integer :: seen(0:63), ring(0:63), threads, masked, entered, parts, last, tasks(40)
    integer :: secret, table(3), me, i

    seen = 0; ring = 0; masked = -1; entered = 0; parts = 100; last = 0; tasks = 0
    !$omp target map(tofrom: seen, ring, threads, masked, entered, parts, last, tasks) thread_limit(64)
    !$omp parallel num_threads(wanted) private(secret, table, me)
    me = omp_get_thread_num()
    !$omp single
    threads = omp_get_num_threads()
    secret = 42
    table = [1, 2, 3]
    !$omp end single copyprivate(secret, table)
    ring(me) = secret + table(1 + mod(me, 3)) + 100*me
    !$omp barrier
    seen(me) = ring(mod(me + 1, threads))

    !$omp masked filter(threads - 1)
    masked = me
    !$omp end masked
    !$omp critical(outer)
    !$omp critical(inner)
    entered = entered + 1
    !$omp end critical(inner)
    !$omp end critical(outer)

    !$omp sections reduction(+: parts) lastprivate(last)
    !$omp section
    parts = parts + 1; last = 1
    !$omp section
    parts = parts + 20; last = 2
    !$omp section
    parts = parts + 300; last = 3
    !$omp end sections

    !$omp single
    do i = 1, 10
      !$omp task firstprivate(i) depend(out: tasks)
      tasks(i) = i
      !$omp end task
    end do
    !$omp taskwait
    !$omp taskloop
    do i = 11, 40
      tasks(i) = i
    end do
    !$omp end single
    !$omp end parallel
    !$omp end target

    if (threads < 1 .or. threads > wanted) stop 1
    do me = 0, threads - 1
      i = mod(me + 1, threads)
      if (seen(me) /= 43 + mod(i, 3) + 100*i) stop 2
    end do
    if (masked /= threads - 1) stop 3
    if (entered /= threads) stop 4
    if (parts /= 421 .or. last /= 3) stop 5
    if (any(tasks /= [(i, i=1, 40)])) stop 6
  end subroutine
end program
