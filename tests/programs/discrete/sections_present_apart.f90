! What lies in the gaps of a mapped section is not present.
program sections_present_apart
  use iso_c_binding
  use omp_lib
  implicit none
  integer, target :: m(4, 4)
  m = 0
  !$omp target enter data map(to: m(1, :))
  !$omp target enter data map(to: m(1, :))
  !$omp target enter data map(to: m(3:4, :))
  if (.not. (is_present(1, 3) .and. is_present(4, 4)) .or. is_present(2, 2)) stop 1
  !$omp target exit data map(release: m(1, :))
  !$omp target exit data map(release: m(3:4, :))
  if (.not. is_present(1, 4) .or. is_present(3, 1)) stop 2
  !$omp target exit data map(release: m(1, :))
  if (is_present(1, 1)) stop 3
  print '(a)', 'ok'
contains
  logical function is_present(i, j)
    integer :: i, j
    is_present = omp_target_is_present(c_loc(m(i, j)), omp_get_default_device()) /= 0
  end function
end program
