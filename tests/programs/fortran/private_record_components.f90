! The allocatable components of private records are released: the kernel allocates far more in all
! than any device's heap holds, and the host's copies leave the original whole.
program private_record_components
  implicit none
  type :: bag
    real(8), allocatable :: items(:)
  end type
  type(bag) :: one, pair(2)
  integer :: round, total

  total = 0
  !$omp target map(tofrom: total)
  do round = 1, 1500
    !$omp parallel num_threads(1) private(one, pair)
    allocate (one%items(500000), pair(2)%items(500000))
    one%items(7) = 1
    pair(2)%items(9) = 2
    total = total + int(one%items(7) + pair(2)%items(9))
    !$omp end parallel
  end do
  !$omp end target
  if (total /= 4500) stop 1

  one%items = [1, 2, 3]
  !$omp parallel firstprivate(one)
  one%items = one%items + 1
  !$omp end parallel
  if (any(one%items /= [1, 2, 3])) stop 2
  print '(a)', 'ok'
end program
