! RUN: env OMP_NUM_THREADS=1 ompjit run %s --device cpu
! RUN: env OMP_NUM_THREADS=4 ompjit run %s --device cpu
! RUN: env OMP_NUM_THREADS=3 ompjit run %s --device cpu -O0
program tasks
  use omp_lib
  implicit none
  !$omp parallel
  !$omp single
  call private_copies
  call dependences
  call task_reductions
  call task_loops(1000, 7)
  call task_loops(0, 1)
  !$omp end single
  !$omp end parallel
  call detached
contains
  subroutine private_copies
    integer :: i, seen(50)
    integer, allocatable :: heap(:)
    character(5) :: word
    allocate(heap(3))
    do i = 1, 50
      heap = i
      write(word, '(i5)') i
      !$omp task firstprivate(i, heap, word) shared(seen) if(mod(i, 5) /= 0) final(i > 40) priority(i)
      read(word, '(i5)') seen(i)
      seen(i) = seen(i) + sum(heap)
      !$omp end task
    end do
    !$omp taskwait
    if (any(seen /= [(4 * i, i = 1, 50)])) stop 1
  end

  subroutine dependences
    integer :: i, x
    x = 0
    do i = 1, 20
      !$omp task depend(inout: x) shared(x) firstprivate(i)
      x = mod(3 * x + i, 1009)
      !$omp end task
    end do
    !$omp task depend(in: x) if(.false.) shared(x)
    if (x /= chain(20)) stop 2
    !$omp end task
  end

  integer function chain(n)
    integer :: n, i
    chain = 0
    do i = 1, n
      chain = mod(3 * chain + i, 1009)
    end do
  end

  ! Each task is handed its parent's private copy, and may outlive it.
  recursive subroutine count_leaves(depth, leaves)
    integer, value :: depth
    integer :: leaves, child
    if (depth == 0) leaves = leaves + 1
    if (depth == 0) return
    do child = 1, 2
      !$omp task in_reduction(+: leaves) firstprivate(depth)
      call count_leaves(depth - 1, leaves)
      !$omp end task
    end do
  end

  subroutine task_reductions
    integer :: i, leaves, bins(4)
    leaves = 5
    bins = 0
    !$omp taskgroup task_reduction(+: leaves, bins)
    call count_leaves(8, leaves)
    do i = 1, 40
      !$omp task in_reduction(+: bins) firstprivate(i)
      bins(mod(i, 4) + 1) = bins(mod(i, 4) + 1) + 1
      !$omp task in_reduction(+: bins)
      bins(1) = bins(1) + 100
      !$omp end task
      !$omp end task
    end do
    !$omp end taskgroup
    if (leaves /= 261) stop 3
    if (any(bins /= [4010, 10, 10, 10])) stop 4
  end

  subroutine task_loops(n, grain)
    integer :: n, grain, i, j, total, first, tasks, hits(n, 3)
    total = 0
    !$omp taskloop reduction(+: total) grainsize(grain)
    do i = n, 1, -1
      total = total + i
    end do
    if (total /= n * (n + 1) / 2) stop 5

    hits = 0
    tasks = 0
    first = 1
    !$omp taskloop collapse(2) num_tasks(11) firstprivate(first) shared(hits, tasks)
    do j = 1, 3
      do i = 1, n
        hits(i, j) = hits(i, j) + 1
        !$omp atomic
        tasks = tasks + first
        first = 0
      end do
    end do
    if (any(hits /= 1) .or. tasks /= min(11, n)) stop 6
  end

  subroutine detached
    integer(omp_event_handle_kind) :: event
    integer :: fulfilled
    fulfilled = 0
    !$omp parallel num_threads(2)
    !$omp single
    !$omp task detach(event) depend(out: fulfilled)
    !$omp end task
    !$omp task depend(in: fulfilled)
    if (fulfilled /= 1) stop 8
    !$omp end task
    fulfilled = 1
    call omp_fulfill_event(event)
    !$omp end single
    !$omp end parallel
  end
end
