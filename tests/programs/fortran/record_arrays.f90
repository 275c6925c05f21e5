! Arrays of records with allocatable components, which no clause names: assumed-shape, allocatable,
! and one that is on the device already.
module record_array_routines
  implicit none
  type patch
    real(8), allocatable :: cells(:)
  end type
contains
  subroutine scale(patches)
    type(patch) :: patches(:)
    integer :: p
    !$omp target teams distribute parallel do
    do p = 1, size(patches)
      if (allocated(patches(p)%cells)) patches(p)%cells(2) = p*patches(p)%cells(2)
    end do
  end subroutine
end module

program record_arrays
  use record_array_routines
  implicit none
  type(patch), allocatable :: patches(:)
  real(8) :: total
  integer :: p

  allocate (patches(4))
  do p = 1, 3
    patches(p)%cells = [1, 2]
  end do
  call scale(patches)
  if (any([(patches(p)%cells(2), p=1, 3)] /= [2, 4, 6]) .or. allocated(patches(4)%cells)) stop 1

  !$omp target map(from: total)
  total = patches(1)%cells(2) + patches(3)%cells(2)
  !$omp end target
  if (total /= 8) stop 2

  !$omp target data map(tofrom: patches)
  call scale(patches)
  !$omp end target data
  if (any([(patches(p)%cells(2), p=1, 3)] /= [2, 8, 18])) stop 3
  print '(a)', 'ok'
end program
