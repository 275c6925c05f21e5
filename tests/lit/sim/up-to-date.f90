! Copies may differ from their originals for as long as nothing reads the older value.
! RUN: env OMPJIT_SIM_DEVICES=2 ompjit run %s --device sim > %t 2> %t.errors
! RUN: count 0 < %t.errors
! RUN: env OMPJIT_SIM_DEVICES=2 ompjit run %s --device sim -O0 > %t 2> %t.errors
! RUN: count 0 < %t.errors
module current_cases
  use iso_c_binding
  use omp_lib
  implicit none
  integer, parameter :: n = 40
  real :: factor = 1
  real, allocatable :: table(:)
  !$omp declare target(factor, table)
  type swarm
    integer :: count = 0
    real, allocatable :: x(:)
    real, pointer :: view(:) => null()
  end type
  interface
    subroutine memset(to, byte, bytes) bind(c)
      import c_int, c_size_t
      real :: to(*)
      integer(c_int), value :: byte
      integer(c_size_t), value :: bytes
    end subroutine
  end interface
contains
  subroutine fill(x, value)
    real :: x(:), value
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(x)
      x(i) = value
    end do
  end subroutine

  real function total(x)
    real :: x(:)
    integer :: i
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = 1, size(x)
      total = total + x(i)
    end do
  end function

  subroutine declared()
    real :: y
    factor = 3
    allocate(table(n), source=2.0)
    !$omp target update to(factor)
    !$omp target enter data map(to: table)
    !$omp target map(from: y)
    y = factor * table(n)
    !$omp end target
    if (y /= 6 .or. size(table) /= n) error stop 1
    !$omp target exit data map(delete: table)
  end subroutine

  ! Only the rows that the host uses travel.
  subroutine halo()
    real, allocatable :: u(:, :)
    integer :: step, i, j
    allocate(u(0:n + 1, n), source=1.0)
    !$omp target data map(u)
    do step = 1, 3
      !$omp target teams distribute parallel do
      do j = 1, n
        do i = 1, n
          u(i, j) = u(i, j) + u(0, j)
        end do
      end do
      !$omp target update from(u(n, :))
      u(0, :) = u(n, :)
      !$omp target update to(u(0, :))
      print *, u(n, :), shape(u), lbound(u), is_contiguous(u), allocated(u)
    end do
    !$omp end target data
    if (u(1, 1) /= 8) error stop 2
  end subroutine

  subroutine same_values()
    real :: a(n)
    a = 1
    !$omp target data map(to: a)
    a = 0
    call fill(a, 0.0)
    if (sum(a) /= 0) error stop 3
    a = 0
    if (total(a) /= 0) error stop 4
    !$omp end target data
  end subroutine

  ! Each side uses the array for its own ends, and writes it first.
  subroutine scratch()
    real :: work(n)
    character(8) :: line = '7'
    !$omp target data map(alloc: work)
    work = 5
    call fill(work, 2.0)
    if (total(work) /= 2 * n) error stop 5
    call memset(work, 0, 4_c_size_t * n)
    if (any(work /= 0)) error stop 6
    call fill(work, 3.0)
    read (line, *) work(1)
    if (work(1) /= 7) error stop 7
    call fill(work, 4.0)
    !$omp target if(n < 0)
    work = 9
    !$omp end target
    if (any(work /= 9)) error stop 8
    call fill(work, 1.0)
    !$omp end target data
  end subroutine

  ! What a kernel left in a copy means nothing to the next variable at the same address.
  subroutine reuse()
    real, allocatable :: work(:), next(:, :)
    real :: square(n, n)
    allocate(work(n * n), source=0.0)
    !$omp target data map(alloc: work)
    call fill(work, 2.0)
    !$omp end target data
    deallocate(work)
    square = 0
    next = matmul(square, square)
    if (any(next /= 0)) error stop 9
  end subroutine

  ! The kernel takes its bound from the device, and the host only looks at its own.
  subroutine record()
    type(swarm), target :: s
    integer :: i
    allocate(s%x(n), source=0.0)
    !$omp target enter data map(to: s)
    !$omp target
    s%count = n
    !$omp end target
    !$omp target teams distribute parallel do
    do i = 1, s%count
      s%x(i) = i
    end do
    !$omp target update from(s)
    s%x = s%x + s%count
    !$omp target update to(s%x)
    if (total(s%x) /= sum(s%x)) error stop 10
    !$omp target exit data map(delete: s)
  end subroutine

  subroutine shares()
    real :: partial, both
    integer :: device, i
    partial = 0
    do device = 0, 1
      !$omp target enter data map(to: partial) device(device)
      !$omp target teams distribute parallel do reduction(+: partial) device(device)
      do i = 1, n
        partial = partial + device + 1
      end do
    end do
    both = 0
    do device = 0, 1
      !$omp target exit data map(from: partial) device(device)
      both = both + partial
    end do
    if (both /= 3 * n) error stop 11
  end subroutine

  subroutine routines()
    real, target :: a(n), b(n)
    integer :: status
    a = 1
    !$omp target data map(to: a)
    a = 2
    b = 2
    status = omp_target_memcpy(omp_get_mapped_ptr(c_loc(a), 0), c_loc(b), 4_c_size_t * n, &
                               0_c_size_t, 0_c_size_t, 0, omp_get_initial_device())
    if (total(a) /= 2 * n) error stop 12
    call fill(a, 3.0)
    status = omp_target_memcpy(c_loc(a), omp_get_mapped_ptr(c_loc(a), 0), 4_c_size_t * n, &
                               0_c_size_t, 0_c_size_t, omp_get_initial_device(), 0)
    if (any(a /= 3)) error stop 13
    !$omp end target data
  end subroutine

  subroutine host_threads()
    real :: columns(n, 6)
    integer :: j
    !$omp target data map(alloc: columns)
    !$omp parallel do num_threads(3)
    do j = 1, 6
      call fill(columns(:, j), real(j))
      !$omp target update from(columns(:, j))
      columns(:, j) = columns(:, j) + 1
      !$omp target update to(columns(:, j))
      if (total(columns(:, j)) /= n * (j + 1)) error stop 14
    end do
    !$omp end target data
  end subroutine
end module

program up_to_date
  use current_cases
  implicit none
  call declared()
  call halo()
  call same_values()
  call scratch()
  call reuse()
  call record()
  call shares()
  call routines()
  call host_threads()
  print *, 'ok'
end program
