! To map, update or unmap one component does nothing to the rest of its record.
program component_maps_spare_record
  implicit none
  type :: field
    integer :: n = 0
    integer, allocatable :: v(:), w(:)
  end type
  type(field) :: x
  type(field), allocatable :: y, row(:)
  integer :: round

  x = field(1, [1, 1], [2])
  y = x
  row = [x, x]

  !$omp target map(from: y%v, row(2)%v)
  y%v = y%n + y%w(1)
  row(2)%v = 4
  !$omp end target
  if (any(y%v /= 3) .or. y%n /= 1 .or. any(row(2)%v /= 4) .or. row(2)%n /= 1) stop 1

  !$omp target data map(tofrom: y%v, row(1)%v)
  y%n = 5
  row(1)%n = 6
  y%w = 7
  !$omp target update from(y%v, row(1)%v)
  !$omp end target data
  if (y%n /= 5 .or. row(1)%n /= 6 .or. y%w(1) /= 7) stop 2

  ! With and without an `enter data` of the component itself.
  do round = 1, 2
    !$omp target enter data map(to: x, y)
    if (round == 1) then
      !$omp target enter data map(to: x%v, y%v)
    end if
    !$omp target
    x%n = 10 * round
    y%n = 20 * round
    !$omp end target
    !$omp target update to(y%v)
    !$omp target exit data map(delete: x%v, y%v)
    !$omp target exit data map(from: x, y)
    if (x%n /= 10 * round .or. y%n /= 20 * round) stop 3
  end do

  ! Nothing of the record stays behind.
  !$omp target enter data map(to: x%v)
  !$omp target enter data map(to: x%v)
  !$omp target exit data map(delete: x%v)
  !$omp target map(tofrom: x)
  x%n = size(x%w)
  !$omp end target
  if (x%n /= 1) stop 4
  print '(a)', 'ok'
end program
