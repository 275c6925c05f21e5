module tables
  implicit none
  integer :: offset = 5
  integer :: weights(4)
  integer, allocatable :: extra(:)
  !$omp declare target enter(offset)
  !$omp declare target link(weights, extra)
contains
  integer function weigh(i)
    !$omp declare target
    integer, intent(in) :: i
    integer, save :: calls = 100
    calls = calls + 1
    weigh = offset + weights(i) + extra(i) + calls
  end function
end module
