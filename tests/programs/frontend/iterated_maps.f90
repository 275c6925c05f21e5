! Iterators on the stand-alone data directives, and IS_DEVICE_PTR of an array.
program iterated_maps
  implicit none
  integer :: a(2, 3), total
  a = 1
  !$omp target enter data map(to: a)
  a(:, 1:3:2) = 2
  !$omp target update to(iterator(integer :: j = 1:3:2, i = 1:2): a(i, j))
  !$omp target data use_device_addr(a)
  call add_up(a, total)
  !$omp end target data
  !$omp target exit data map(iterator(j = 1:1), delete: a(:, :))
  if (total /= 10) error stop 1
  print '(a)', 'ok'
contains
  subroutine add_up(values, total)
    integer :: values(6), total
    !$omp target is_device_ptr(values) map(from: total)
    total = sum(values)
    !$omp end target
  end subroutine
end program
