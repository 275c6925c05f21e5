! Solid mechanics: the damage of each tetrahedron, from the principal values of its strain.
#include "../forms.h"
module fracture
  implicit none
  real(8), parameter :: third_turn = 2.0943951023931953d0
contains
  pure function eigenvalues(a) result(values)
    !$omp declare target
    real(8), intent(in) :: a(3, 3)
    real(8) :: values(3), b(3, 3), mean, radius, half_determinant, angle
    integer :: i
    mean = (a(1, 1) + a(2, 2) + a(3, 3))/3
    b = a
    forall (i=1:3) b(i, i) = a(i, i) - mean
    radius = sqrt(sum(b*b)/6)
    values = mean
    if (radius < 1d-14) return
    b = b/radius
    half_determinant = (b(1, 1)*(b(2, 2)*b(3, 3) - b(2, 3)**2) - b(1, 2)*(b(1, 2)*b(3, 3) - b(2, 3)*b(1, 3)) &
                        + b(1, 3)*(b(1, 2)*b(2, 3) - b(2, 2)*b(1, 3)))/2
    angle = acos(max(-1d0, min(1d0, half_determinant)))/3
    values = mean + 2*radius*cos(angle + third_turn*[0, 1, 2])
  end function

  subroutine damage_of(corners, inverse_shape, moved, threshold, damage, broken)
    integer, intent(in) :: corners(:, :)
    real(8), intent(in) :: inverse_shape(:, :, :), moved(:, :), threshold
    real(8), intent(out) :: damage(:)
    integer, intent(out) :: broken
    real(8) :: sides(3, 3), h(3, 3), principal(3), tension
    integer :: e, c
    broken = 0
    !$omp PARALLEL_LOOP private(sides, h, principal, tension, c) reduction(+:broken)
    do e = 1, size(damage)
      do c = 1, 3
        sides(:, c) = moved(:, corners(c + 1, e)) - moved(:, corners(1, e))
      end do
      h = matmul(sides, inverse_shape(:, :, e))
      principal = eigenvalues((h + transpose(h) + matmul(transpose(h), h))/2)
      tension = norm2(max(principal, 0d0))
      damage(e) = 0
      if (tension > threshold) damage(e) = 1 - threshold/tension*exp(20*(threshold - tension))
      if (count(principal > threshold) >= 2) broken = broken + 1
    end do
  end subroutine
end module

program main
  use problem
  use fracture
  implicit none
  integer, allocatable :: corners(:, :)
  real(8), allocatable :: inverse_shape(:, :, :), moved(:, :), damage(:)
  integer :: n, e, broken
  call begin('principal_stresses')
  n = scaled(4000, 1)
  allocate (corners(4, n), inverse_shape(3, 3, n), moved(3, n/5 + 40), damage(n))
  call fill(inverse_shape, -1d0, 1d0); call fill(moved, -0.02d0, 0.02d0)
  do e = 1, n
    call fill(corners(:, e), e/5 + 1, e/5 + 40)
  end do
  TARGET_ONLY(target data map(to:corners, inverse_shape, moved) map(from:damage))
  do while (timing())
    call damage_of(corners, inverse_shape, moved, 0.012d0, damage, broken)
  end do
  TARGET_ONLY(end target data)
  call check(damage); call check(broken)
  call finish()
end program
