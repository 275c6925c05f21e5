! A procedure passed as an argument inside a kernel, to a function that also opens a region.
module integrands
  implicit none
  abstract interface
    integer function term(k)
      integer, intent(in) :: k
    end function
  end interface
contains
  integer function square(k)
    !$omp declare target
    integer, intent(in) :: k
    square = k*k
  end function

  integer function twice(k)
    !$omp declare target
    integer, intent(in) :: k
    twice = 2*k
  end function

  integer function series(f, n) result(total)
    !$omp declare target
    procedure(term) :: f
    integer, intent(in) :: n
    integer :: k
    total = 0
    !$omp parallel do reduction(+: total)
    do k = 1, n
      total = total + f(k)
    end do
  end function
end module

program indirect_calls
  use integrands
  implicit none
  integer :: sums(8), i

  !$omp target teams distribute map(from: sums)
  do i = 1, 8
    if (mod(i, 2) == 0) then
      sums(i) = series(square, 10*i)
    else
      sums(i) = series(twice, 10*i)
    end if
  end do
  if (any(sums(2::2) /= [(i*(i + 1)*(2*i + 1)/6, i=20, 80, 20)])) stop 1
  if (any(sums(1::2) /= [(i*(i + 1), i=10, 70, 20)])) stop 2
  print '(a)', 'ok'
end program
