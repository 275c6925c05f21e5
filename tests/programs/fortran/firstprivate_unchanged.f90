! Threads share a firstprivate array or record that none of them changes. Any other stays their own.
program firstprivate_unchanged
  implicit none
  integer, parameter :: n = 200
  type table
    integer :: offset, values(3)
  end type
  integer :: a(n), small(3), i
  integer, allocatable :: sized(:)
  type(table) :: record

  small = [1, 2, 3]; sized = [(10*i, i=1, 7)]; record = table(100, [4, 5, 6])
  !$omp target teams distribute parallel do firstprivate(small, sized, record) map(from: a)
  do i = 1, n
    a(i) = small(1 + mod(i, 3)) + sized(1 + mod(i, 7)) + record%offset + record%values(1 + mod(i, 3))
  end do
  if (any(a /= [(115 + 2*mod(i, 3) + 10*mod(i, 7), i=1, n)])) stop 1

  ! Each iteration changes the copies, one of them in a call, and puts them back.
  !$omp target teams distribute parallel do firstprivate(small, sized, record) map(from: a)
  do i = 1, n
    small(2) = small(2) + i
    call raise(sized, i)
    record%values(3) = record%values(3) + i
    a(i) = sum(small) + sum(sized) + sum(record%values)
    small(2) = 2
    call raise(sized, -i)
    record%values(3) = 6
  end do
  if (any(a /= [(301 + 3*i, i=1, n)])) stop 2

  ! The threads' copies keep what the target's had when they were made.
  !$omp target firstprivate(small) map(from: a)
  !$omp parallel num_threads(2)
  !$omp single
  !$omp task firstprivate(small)
  a(1) = small(1)
  !$omp end task
  !$omp end single
  !$omp end parallel
  small(1) = 50
  !$omp parallel do firstprivate(small)
  do i = 2, n
    a(i) = small(1)
  end do
  !$omp end target
  if (a(1) /= 1 .or. any(a(2:) /= 50) .or. any(small /= [1, 2, 3])) stop 3

  call through_section(sized(7:1:-2))
  print '(a)', 'ok'
contains
  subroutine raise(values, amount)
    !$omp declare target
    integer :: values(:), amount
    values(4) = values(4) + amount
  end subroutine

  subroutine through_section(values)
    integer :: values(0:), i
    !$omp target teams distribute parallel do firstprivate(values) map(from: a)
    do i = 1, n
      a(i) = values(mod(i, 4))
    end do
    if (any(a /= [(70 - 20*mod(i, 4), i=1, n)])) stop 4
  end subroutine
end program
