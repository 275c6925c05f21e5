! An implicitly mapped array travels both ways if the kernel reaches it through another map.
program aliased_implicit_maps
  implicit none
  integer, target :: a(100)
  integer, allocatable, target :: b(:)
  integer, pointer :: p(:), element
  integer :: i, total

  a = 1
  p => a(11:30:2)
  !$omp target teams distribute parallel do map(alloc: p)
  do i = 1, 10
    p(i) = p(i) + a(i)
  end do
  if (any(p /= 2) .or. sum(a) /= 110) stop 1

  ! The region names the array, but reads none of it.
  allocate (b(10), source=3)
  p => b
  !$omp target map(alloc: p) map(from: total)
  total = size(b) + sum(p)
  p(1) = 4
  !$omp end target
  if (total /= 40 .or. b(1) /= 4) stop 2

  element => a(100)
  !$omp target map(to: element)
  element = a(1) + 5
  !$omp end target
  if (a(100) /= 6) stop 3

  a = 1
  call through_dummies(a, a)
  if (a(2) /= 8) stop 4
  associate (part => a(51:60))
    !$omp target map(to: part)
    part = a(2)
    !$omp end target
  end associate
  if (any(a(51:60) /= 8)) stop 5
  print '(a)', 'ok'
contains
  subroutine through_dummies(source, result)
    integer, target :: source(:), result(:)
    !$omp target map(to: result(2:3))
    result(2) = source(1) + 7
    !$omp end target
  end subroutine
end program
