! Fifty launches on resident data.
program steps
  implicit none
  real(8), allocatable :: flux(:)
  integer :: i, step
  allocate (flux(1000), source=0d0)
  !$omp target data map(tofrom:flux)
  do step = 1, 50
    !$omp target teams distribute parallel do
    do i = 1, size(flux)
      flux(i) = flux(i) + step
    end do
  end do
  !$omp end target data
  if (any(flux /= 1275)) stop 1
end program
