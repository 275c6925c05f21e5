! Assignment of derived types through descriptors that the host made, and whose addenda therefore
! point to the host's type tables.
module particles
  implicit none
  type particle
    real(8) :: x(3)
    integer :: id = -1
  end type
contains
  subroutine copy(to, from)
    type(particle) :: to(:), from(:)
    !$omp target map(tofrom: to) map(to: from)
    to = from
    !$omp end target
  end subroutine
end module

program runtime_derived_mapped
  use particles
  implicit none
  type(particle), allocatable :: a(:), b(:)
  integer :: i

  a = [(particle([i, 2 * i, 3 * i], i), i = 1, 6)]
  allocate(b(6))
  call copy(b, a)
  if (any(b%id /= a%id) .or. b(6)%x(3) /= 18) stop 1

  !$omp target map(tofrom: a, b)
  b = a(6:1:-1)
  a = b
  !$omp end target
  if (a(1)%id /= 6 .or. b(6)%x(2) /= 2) stop 2
end program
