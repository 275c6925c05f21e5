! Particle mesh: spreads each charge over 27 nodes of a periodic grid, with quadratic weights.
#include "../forms.h"
module particle_mesh
  implicit none
contains
  pure subroutine weights(x, n, node, w)
    !$omp declare target
    real(8), intent(in) :: x
    integer, intent(in) :: n
    integer, intent(out) :: node(3)
    real(8), intent(out) :: w(3)
    real(8) :: d
    d = x - nint(x)
    w = [(0.5d0 - d)**2/2, 0.75d0 - d**2, (0.5d0 + d)**2/2]
    node = modulo(nint(x) + [-1, 0, 1], n)
  end subroutine

  subroutine spread_charges(count, n, x, y, z, charge, rho)
    integer, intent(in) :: count, n
    real(8), intent(in), dimension(count) :: x, y, z, charge
    real(8), intent(out) :: rho(0:n - 1, 0:n - 1, 0:n - 1)
    real(8) :: wx(3), wy(3), wz(3)
    integer :: ix(3), iy(3), iz(3), p, i, j, k
    !$omp PARALLEL_OUTER
    do k = 0, n - 1
      rho(:, :, k) = 0
    end do
    !$omp PARALLEL_OUTER private(wx, wy, wz, ix, iy, iz, i, j, k)
    do p = 1, count
      call weights(x(p)*n, n, ix, wx)
      call weights(y(p)*n, n, iy, wy)
      call weights(z(p)*n, n, iz, wz)
      do k = 1, 3
        do j = 1, 3
          do i = 1, 3
            !$omp atomic update
            rho(ix(i), iy(j), iz(k)) = rho(ix(i), iy(j), iz(k)) + (charge(p)*wx(i)*wy(j)*wz(k))
          end do
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use particle_mesh
  implicit none
  real(8), allocatable :: x(:), y(:), z(:), charge(:), rho(:, :, :)
  integer :: count, n
  call begin('charge_spreading')
  count = scaled(4000, 1); n = scaled(18, 3)
  allocate (x(count), y(count), z(count), charge(count), rho(n, n, n))
  call fill(x, 0d0, 1d0); call fill(y, 0d0, 1d0); call fill(z, 0d0, 1d0); call fill(charge, -1d0, 1d0)
  TARGET_ONLY(target data map(to:x, y, z, charge) map(from:rho))
  do while (timing())
    call spread_charges(count, n, x, y, z, charge, rho)
  end do
  TARGET_ONLY(end target data)
  call check(rho)
  call finish()
end program
