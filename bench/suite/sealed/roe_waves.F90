! Finite volumes: Roe's flux through the faces of a curvilinear grid, as a sum over characteristic waves.
#include "../forms.h"
module roe_solver
  implicit none
  real(8), parameter :: gamma = 1.4d0
  type primitive
    real(8) :: density, velocity(2), pressure, enthalpy
  end type
contains
  pure type(primitive) function decoded(q) result(w)
    !$omp declare target
    real(8), intent(in) :: q(4)
    w%density = q(1)
    w%velocity = q(2:3)/q(1)
    w%pressure = (gamma - 1)*(q(4) - dot_product(q(2:3), w%velocity)/2)
    w%enthalpy = (q(4) + w%pressure)/q(1)
  end function

  pure function roe(l, r, n) result(flux)
    !$omp declare target
    type(primitive), intent(in) :: l, r
    real(8), intent(in) :: n(2)
    real(8) :: flux(4), waves(4, 4), speed(4), strength(4), u(2), t(2), share, rho, h, c, un, dp, dun
    share = 1/(1 + sqrt(r%density/l%density))
    rho = sqrt(l%density*r%density)
    u = share*l%velocity + (1 - share)*r%velocity
    h = share*l%enthalpy + (1 - share)*r%enthalpy
    c = sqrt((gamma - 1)*(h - sum(u*u)/2))
    t = [-n(2), n(1)]
    un = dot_product(u, n); dp = r%pressure - l%pressure; dun = dot_product(r%velocity - l%velocity, n)
    strength = [(dp - rho*c*dun)/(2*c*c), r%density - l%density - dp/c**2, &
                rho*dot_product(r%velocity - l%velocity, t), (dp + rho*c*dun)/(2*c*c)]
    speed = abs([un - c, un, un, un + c])
    where (speed < 0.2d0*c) speed = (speed**2 + (0.2d0*c)**2)/(0.4d0*c)
    waves(:, 1) = [1d0, u - c*n, h - c*un]
    waves(:, 2) = [1d0, u, sum(u*u)/2]
    waves(:, 3) = [0d0, t, dot_product(u, t)]
    waves(:, 4) = [1d0, u + c*n, h + c*un]
    flux = (carried(l) + carried(r) - matmul(waves, speed*strength))/2
  contains
    pure function carried(w)
      type(primitive), intent(in) :: w
      real(8) :: carried(4)
      carried = w%density*dot_product(w%velocity, n)*[1d0, w%velocity, w%enthalpy]
      carried(2:3) = carried(2:3) + w%pressure*n
    end function
  end function

  subroutine face_fluxes(ni, nj, x, q, flux)
    integer, intent(in) :: ni, nj
    real(8), intent(in) :: x(2, ni + 1, nj), q(4, ni, nj + 1)
    real(8), intent(out) :: flux(4, ni, nj)
    real(8) :: face(2), area
    integer :: i, j
    !$omp PARALLEL_NEST(2) private(face, area)
    do j = 1, nj
      SIMD(private(face, area))
      do i = 1, ni
        face = [x(2, i, j) - x(2, i + 1, j), x(1, i + 1, j) - x(1, i, j)]
        area = sqrt(sum(face**2))
        flux(:, i, j) = area*roe(decoded(q(:, i, j)), decoded(q(:, i, j + 1)), face/area)
      end do
    end do
  end subroutine
end module

program main
  use problem
  use roe_solver
  implicit none
  real(8), allocatable :: x(:, :, :), q(:, :, :), flux(:, :, :)
  integer :: n
  call begin('roe_waves')
  n = scaled(90, 2)
  allocate (x(2, n + 1, n), q(4, n, n + 1), flux(4, n, n))
  call fill(x, 0d0, 1d0); call fill(q, -0.8d0, 0.8d0)
  call fill(q(1, :, :), 0.8d0, 1.3d0); call fill(q(4, :, :), 2d0, 3d0)
  TARGET_ONLY(target data map(to:x, q) map(from:flux))
  do while (timing())
    call face_fluxes(n, n, x, q, flux)
  end do
  TARGET_ONLY(end target data)
  call check(flux)
  call finish()
end program
