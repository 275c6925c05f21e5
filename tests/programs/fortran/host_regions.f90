! Parallel regions of the host that become kernels, whatever else they hold, and the arrays that
! they must not take to be apart.
module host_region_routines
  use omp_lib
  implicit none
  integer, parameter :: n = 40000
  integer :: offset = 0
  type mesh
    integer, allocatable :: values(:)
    integer :: scale
  end type
  type levels
    integer, pointer :: old(:), new(:)
    integer, allocatable :: weights(:)
  end type
  type(levels), target :: state
  type(levels), pointer :: current
  integer, pointer :: latest(:)
contains
  subroutine with_clauses(a, threads, is_parallel, seen)
    integer :: a(n), threads, seen, i
    logical :: is_parallel
    !$omp parallel num_threads(threads) if(is_parallel)
    !$omp master
    seen = omp_get_num_threads()
    !$omp end master
    !$omp do schedule(dynamic, 64)
    do i = 1, n
      if (a(i) < 0) error stop 'negative'
      a(i) = a(i) + 1 + omp_get_thread_num()/threads
    end do
    !$omp end parallel
  end subroutine

  subroutine orphan(a, step)
    integer :: a(:), step, i
    !$omp do schedule(guided)
    do i = 1, size(a)
      if (mod(i, 2) == 0) a(i) = a(i) + step + offset
    end do
  end subroutine

  !> The module's variable changes between the calls.
  subroutine with_orphans(a, step)
    integer :: a(:), step
    !$omp parallel
    call orphan(a, step)
    !$omp single
    offset = 10
    !$omp end single
    call orphan(a, step)
    !$omp end parallel
  end subroutine

  !> Two threads of an outer region call this on the same counters.
  subroutine count_up(counts, locked)
    integer :: counts(0:3), locked, i
    !$omp parallel do
    do i = 1, n
      !$omp atomic
      counts(iand(i, 3)) = counts(iand(i, 3)) + 1
      !$omp critical
      locked = locked + 1
      !$omp end critical
    end do
  end subroutine

  subroutine regrow(this)
    class(mesh) :: this
    this%values = [this%values, this%values]
    this%scale = 3
  end subroutine

  !> The component gets new memory in the middle of the region.
  subroutine in_record(this)
    class(mesh) :: this
    integer :: i
    !$omp parallel
    !$omp single
    call regrow(this)
    !$omp end single
    !$omp do
    do i = 1, 2*n
      if (i > 1) this%values(i) = this%scale*this%values(i)
    end do
    !$omp end parallel
  end subroutine

  !> Each iteration reads through one name what it has just stored through the other.
  subroutine two_names(one, other, absent)
    integer, target :: one(:), other(:)
    integer, optional :: absent(:)
    integer :: i, before
    !$omp parallel do private(before)
    do i = 1, n
      before = other(i)
      one(i) = before + 1
      if (present(absent)) one(i) = absent(i)
      one(i) = one(i) + other(i)
    end do
  end subroutine

  subroutine pointer_and_variable(other)
    integer, pointer :: other(:)
    integer, target, save :: own(n)
    integer :: i, before
    own = 1
    other => own
    !$omp parallel do private(before)
    do i = 1, n
      before = other(i)
      own(i) = before + 1
      if (i > 0) own(i) = own(i) + other(i)
    end do
  end subroutine

  subroutine swap_levels()
    latest => current%new
    current%new => current%old
    current%old => latest
  end subroutine

  !> A pointer changes the descriptors that the loop reads by other names.
  subroutine with_swaps(same, last)
    type(levels), target :: same
    integer, pointer :: last(:)
    integer :: i, step
    !$omp parallel private(step)
    do step = 1, 3
      !$omp do
      do i = 1, n
        same%new(i) = state%old(i) + last(i)
      end do
      !$omp single
      call swap_levels()
      !$omp end single
    end do
    !$omp end parallel
  end subroutine

  subroutine with_new_weights(same)
    class(levels), target :: same
    integer :: i
    !$omp parallel
    !$omp single
    current = levels(current%old, current%new, [(3, i = 1, n)])
    !$omp end single
    !$omp do
    do i = 1, n
      same%old(i) = same%old(i) + same%weights(i)
    end do
    !$omp end parallel
  end subroutine
end module

program host_regions
  use host_region_routines
  implicit none
  integer, target :: a(n)
  integer, pointer :: found(:)
  integer :: counts(0:3), locked, seen
  type(mesh) :: grid

  a = 0
  call with_clauses(a, 3, .true., seen)
  if (any(a /= 1) .or. seen /= 3) stop 1
  call with_clauses(a, 3, .false., seen)
  if (any(a /= 2) .or. seen /= 1) stop 2

  call with_orphans(a, 5)
  if (any(a(1::2) /= 2) .or. any(a(2::2) /= 22)) stop 3

  counts = 0; locked = 0
  !$omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) seen = omp_get_num_threads()
  call count_up(counts, locked)
  !$omp end parallel
  call count_up(counts, locked)
  if (any(counts /= (seen + 1)*n/4) .or. locked /= (seen + 1)*n) stop 4

  a = 1
  grid = mesh(a, 2)
  call in_record(grid)
  if (sum(grid%values) /= 6*n - 2) stop 5

  call two_names(a, a)
  if (any(a /= 4)) stop 6
  call pointer_and_variable(found)
  if (any(found /= 4)) stop 7

  call omp_set_num_threads(1)
  call count_up(counts, locked)
  if (any(counts /= (seen + 2)*n/4) .or. locked /= (seen + 2)*n) stop 8

  allocate (state%old(n), state%new(n), source=1)
  current => state
  latest => state%old
  call with_swaps(state, latest)
  if (any(state%old /= 8)) stop 9
  call with_new_weights(state)
  if (any(state%old /= 11)) stop 10
  print '(a)', 'ok'
end program
