! One kernel meets separate arrays, then overlapping ones, then strided ones, each often enough to
! get a variant for its exact sizes. Every variant must give the serial answer.
program overlapping_arguments
  implicit none
  integer, parameter :: n = 1100
  integer, target :: x(2 * n), y(2 * n), want(2 * n)
  integer, pointer :: p(:), q(:)
  integer :: round

  x = 0
  y = 0
  !$omp target data map(tofrom: x, y)
  do round = 1, 60
    p => x(1:n)
    q => y(1:n)
    if (round > 20) q => x(1:n)
    if (round > 40) p => x(1::2)
    if (round > 40) q => x(2::2)
    call step(p, q, round)
  end do
  !$omp end target data

  want = 0
  want(:n) = 20 * 2 + 20 * 3 + sum([(round, round = 21, 40)])
  want(1::2) = want(1::2) + 20 * 2
  want(2::2) = want(2::2) + sum([(round, round = 41, 60)]) + 20
  if (any(x /= want)) stop 1
  if (any(y(:n) /= 230)) stop 2
contains
  subroutine step(a, b, shift)
    integer, pointer :: a(:), b(:)
    integer :: shift, i
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      a(i) = a(i) + 1
      b(i) = b(i) + shift + 1
      a(i) = a(i) + 1
    end do
  end subroutine
end program
