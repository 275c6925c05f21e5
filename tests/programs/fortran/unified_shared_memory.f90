! With unified memory a kernel follows host pointers that nothing maps, and maps move nothing.
program unified_shared_memory
  implicit none
  !$omp requires unified_shared_memory
  type :: holder
    integer, pointer :: data(:)
  end type
  type(holder) :: h
  integer :: i, kept(3)

  allocate(h%data(100), source=1)
  kept = 0
  !$omp target teams distribute parallel do map(to: kept)
  do i = 1, 100
    h%data(i) = h%data(i) + i
    if (i == 2) kept(i) = 9
  end do
  if (sum(h%data) /= 5150 .or. kept(2) /= 9) stop 1
end program
