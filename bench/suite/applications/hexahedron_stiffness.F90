! Finite elements: the conduction matrix of each eight-node brick, by Gauss quadrature.
#include "../forms.h"
module bricks
  implicit none
  integer, parameter :: corners = 8, points = 8
contains
  pure subroutine invert(a, inverse, determinant)
    !$omp declare target
    real(8), intent(in) :: a(3, 3)
    real(8), intent(out) :: inverse(3, 3), determinant
    integer :: i, j, i1, i2, j1, j2
    do j = 1, 3
      j1 = mod(j, 3) + 1; j2 = mod(j + 1, 3) + 1
      do i = 1, 3
        i1 = mod(i, 3) + 1; i2 = mod(i + 1, 3) + 1
        inverse(j, i) = a(i1, j1)*a(i2, j2) - a(i1, j2)*a(i2, j1)
      end do
    end do
    determinant = dot_product(a(1, :), inverse(:, 1))
    inverse = inverse/determinant
  end subroutine

  subroutine element_matrices(nodes_of, position, shape_slopes, conductivity, matrices)
    integer, intent(in) :: nodes_of(:, :)
    real(8), intent(in) :: position(:, :), shape_slopes(3, corners, points), conductivity(:)
    real(8), intent(out) :: matrices(:, :, :)
    real(8) :: x(corners, 3), jacobian(3, 3), inverse(3, 3), slopes(3, corners), local(corners, corners), volume
    integer :: e, g
    !$omp PARALLEL_LOOP private(x, jacobian, inverse, slopes, local, volume, g)
    do e = 1, size(nodes_of, 2)
      x = transpose(position(:, nodes_of(:, e)))
      local = 0
      do g = 1, points
        jacobian = matmul(shape_slopes(:, :, g), x)
        call invert(jacobian, inverse, volume)
        slopes = matmul(inverse, shape_slopes(:, :, g))
        local = local + conductivity(e)*volume*matmul(transpose(slopes), slopes)
      end do
      matrices(:, :, e) = local
    end do
  end subroutine
end module

program main
  use problem
  use bricks
  implicit none
  integer, allocatable :: nodes_of(:, :)
  real(8), allocatable :: position(:, :), conductivity(:), matrices(:, :, :)
  real(8) :: shape_slopes(3, corners, points), factors(3)
  integer :: n, e, c, g, corner(3, corners), cell(3)
  call begin('hexahedron_stiffness')
  n = scaled(8, 3)
  allocate (nodes_of(corners, n**3), position(3, (n + 1)**3), conductivity(n**3), matrices(corners, corners, n**3))
  corner = reshape([(ibits(c, 0, 1), ibits(c, 1, 1), ibits(c, 2, 1), c=0, corners - 1)], shape(corner))
  call fill(position, -0.2d0, 0.2d0); call fill(conductivity, 1d0, 2d0)
  do e = 0, size(position, 2) - 1
    position(:, e + 1) = position(:, e + 1) + [mod(e, n + 1), mod(e/(n + 1), n + 1), e/(n + 1)**2]
  end do
  do c = 1, corners
    do e = 0, n**3 - 1
      cell = [mod(e, n), mod(e/n, n), e/n**2] + corner(:, c)
      nodes_of(c, e + 1) = 1 + cell(1) + (n + 1)*(cell(2) + (n + 1)*cell(3))
    end do
    do g = 1, points
      factors = 1 + (2*corner(:, c) - 1)*(2*corner(:, g) - 1)/sqrt(3d0)
      shape_slopes(:, c, g) = (2*corner(:, c) - 1)*product(factors)/factors/8
    end do
  end do
  TARGET_ONLY(target data map(to:nodes_of, position, shape_slopes, conductivity) map(from:matrices))
  do while (timing())
    call element_matrices(nodes_of, position, shape_slopes, conductivity, matrices)
  end do
  TARGET_ONLY(end target data)
  call check(matrices)
  call finish()
end program
