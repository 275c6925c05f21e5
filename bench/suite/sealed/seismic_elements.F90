! Spectral elements: the elastic forces of a plane wave field, gathered from global nodes and added back to them.
#include "../forms.h"
module elastic_waves
  implicit none
  integer, parameter :: n = 5
contains
  subroutine forces(elements, nodes, global, slope, weighted, metric, lambda, mu, displacement, force)
    integer, intent(in) :: elements, nodes, global(n, n, elements)
    real, intent(in) :: slope(n, n), weighted(n, n), metric(4, n, n, elements), displacement(2, nodes)
    real, intent(in), dimension(n, n, elements) :: lambda, mu
    real, intent(out) :: force(2, nodes)
    real :: u(2, n, n), along(2, n, n), across(2, n, n), d1(2), d2(2), dx(2), dz(2), xx, zz, xz, total
    integer :: e, i, j, l, c
    !$omp PARALLEL_LOOP
    do i = 1, nodes
      force(:, i) = 0
    end do
    !$omp PARALLEL_BLOCKS private(u, along, across, d1, d2, dx, dz, xx, zz, xz, total)
    do e = 1, elements
      BLOCK_NEST(2, )
      do j = 1, n
        do i = 1, n
          u(:, i, j) = displacement(:, global(i, j, e))
        end do
      end do
      BLOCK_NEST(2, private(d1, d2, dx, dz, xx, zz, xz))
      do j = 1, n
        SIMD(private(d1, d2, dx, dz, xx, zz, xz))
        do i = 1, n
          d1 = 0; d2 = 0
          do l = 1, n
            d1 = d1 + u(:, l, j)*slope(i, l)
            d2 = d2 + u(:, i, l)*slope(j, l)
          end do
          dx = d1*metric(1, i, j, e) + d2*metric(2, i, j, e)
          dz = d1*metric(3, i, j, e) + d2*metric(4, i, j, e)
          xx = lambda(i, j, e)*(dx(1) + dz(2)) + 2*mu(i, j, e)*dx(1)
          zz = lambda(i, j, e)*(dx(1) + dz(2)) + 2*mu(i, j, e)*dz(2)
          xz = mu(i, j, e)*(dx(2) + dz(1))
          along(:, i, j) = [xx, xz]*metric(1, i, j, e) + [xz, zz]*metric(3, i, j, e)
          across(:, i, j) = [xx, xz]*metric(2, i, j, e) + [xz, zz]*metric(4, i, j, e)
        end do
      end do
      BLOCK_NEST(2, private(total))
      do j = 1, n
        do i = 1, n
          do c = 1, 2
            total = sum(along(c, :, j)*weighted(:, i)) + sum(across(c, i, :)*weighted(:, j))
            !$omp atomic update
            force(c, global(i, j, e)) = force(c, global(i, j, e)) - total
          end do
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use elastic_waves
  implicit none
  integer, allocatable :: global(:, :, :)
  real, allocatable :: metric(:, :, :, :), lambda(:, :, :), mu(:, :, :), displacement(:, :), force(:, :)
  real :: slope(n, n), weighted(n, n)
  integer :: across, row, e, i, j
  call begin('seismic_elements')
  across = scaled(24, 2); row = across*(n - 1) + 1
  allocate (metric(4, n, n, across**2), lambda(n, n, across**2), mu(n, n, across**2))
  allocate (displacement(2, row**2), force(2, row**2))
  global = reshape([(((i + (n - 1)*mod(e, across) + row*(j - 1 + (n - 1)*(e/across)), i=1, n), j=1, n), &
                     e=0, across**2 - 1)], [n, n, across**2])
  call fill(slope, -1., 1.); call fill(weighted, -1., 1.); call fill(metric, -1., 1.)
  call fill(lambda, 1., 2.); call fill(mu, 1., 2.); call fill(displacement, -1., 1.)
  TARGET_ONLY(target data map(to:global, slope, weighted, metric, lambda, mu, displacement) map(from:force))
  do while (timing())
    call forces(across**2, row**2, global, slope, weighted, metric, lambda, mu, displacement, force)
  end do
  TARGET_ONLY(end target data)
  call check(force)
  call finish()
end program
