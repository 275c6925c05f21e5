! A declare-target pointer that one kernel associates is still associated in the next.
module pointers
  real, pointer :: row(:), chosen(:)
  real, target :: table(10)
  integer, pointer :: counter
  integer, target :: count
  !$omp declare target(row, chosen, table, counter, count)
contains
  subroutine choose(first)
    !$omp declare target
    integer, value :: first
    chosen => table(first::2)
  end subroutine
end module

program pointer_set_on_device
  use pointers
  real, target :: other(3)
  real :: total

  !$omp target
  table = [(real(i), i = 1, 10)]
  row => table(2:4)
  count = 7
  counter => count
  !$omp end target
  !$omp target
  call choose(2)
  !$omp end target

  total = 0
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, size(row)
    total = total + row(i) + chosen(i) + counter
  end do
  if (total /= 9 + 12 + 21) error stop 1

  other = 100
  row => other
  !$omp target map(row, total)
  total = sum(row)
  !$omp end target
  if (total /= 300) error stop 2
end program
