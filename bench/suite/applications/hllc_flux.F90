! Finite volumes: limited slopes and the HLLC Riemann solver at each face of a two-dimensional grid.
#include "../forms.h"
module gas_dynamics
  implicit none
  integer, parameter :: density = 1, normal = 2, tangent = 3, pressure = 4, variables = 4
contains
  elemental real(8) function limited(left, right)
    !$omp declare target
    real(8), intent(in) :: left, right
    limited = 0
    if (left*right > 0) limited = sign(min(2*abs(left), 2*abs(right), abs(left + right)/2), left)
  end function

  pure subroutine side_flux(w, gamma, wave, contact, in_star, flux)
    !$omp declare target
    real(8), intent(in) :: w(variables), gamma, wave, contact
    logical, intent(in) :: in_star
    real(8), intent(out) :: flux(variables)
    real(8) :: conserved(variables), star(variables), mass
    conserved = w(density)*[1d0, w(normal), w(tangent), (w(normal)**2 + w(tangent)**2)/2]
    conserved(4) = conserved(4) + w(pressure)/(gamma - 1)
    flux = w(normal)*conserved + w(pressure)*[0d0, 1d0, 0d0, w(normal)]
    if (.not. in_star) return
    mass = w(density)*(wave - w(normal))
    star(1:3) = [1d0, contact, w(tangent)]
    star(4) = conserved(4)/w(density) + (contact - w(normal))*(contact + w(pressure)/mass)
    flux = flux + wave*(mass/(wave - contact)*star - conserved)
  end subroutine

  pure subroutine hllc(l, r, gamma, flux)
    !$omp declare target
    real(8), intent(in) :: l(variables), r(variables), gamma
    real(8), intent(out) :: flux(variables)
    real(8) :: sound, slow, fast, ml, mr, contact
    sound = max(sqrt(gamma*l(pressure)/l(density)), sqrt(gamma*r(pressure)/r(density)))
    slow = min(l(normal), r(normal)) - sound
    fast = max(l(normal), r(normal)) + sound
    ml = l(density)*(slow - l(normal)); mr = r(density)*(fast - r(normal))
    contact = (r(pressure) - l(pressure) + ml*l(normal) - mr*r(normal))/(ml - mr)
    if (contact >= 0) then
      call side_flux(l, gamma, slow, contact, slow < 0, flux)
    else
      call side_flux(r, gamma, fast, contact, fast > 0, flux)
    end if
  end subroutine

  subroutine sweep(nx, ny, gamma, w, flux)
    integer, intent(in) :: nx, ny
    real(8), intent(in) :: gamma, w(-1:nx + 2, ny, variables)
    real(8), intent(out) :: flux(0:nx, ny, variables)
    real(8), dimension(variables) :: left, right, through
    integer :: i, j
    !$omp PARALLEL_NEST(2) private(left, right, through)
    do j = 1, ny
      SIMD(private(left, right, through))
      do i = 0, nx
        left = w(i, j, :) + limited(w(i, j, :) - w(i - 1, j, :), w(i + 1, j, :) - w(i, j, :))/2
        right = w(i + 1, j, :) - limited(w(i + 1, j, :) - w(i, j, :), w(i + 2, j, :) - w(i + 1, j, :))/2
        call hllc(left, right, gamma, through)
        flux(i, j, :) = through
      end do
    end do
  end subroutine
end module

program main
  use problem
  use gas_dynamics
  implicit none
  real(8), allocatable :: w(:, :, :), flux(:, :, :)
  integer :: n
  call begin('hllc_flux')
  n = scaled(110, 2)
  allocate (w(n + 4, n, variables), flux(n + 1, n, variables))
  call fill(w, 0.5d0, 1.5d0); call fill(w(:, :, normal:tangent), -1.6d0, 1.6d0)
  TARGET_ONLY(target data map(to:w) map(from:flux))
  do while (timing())
    call sweep(n, n, 1.4d0, w, flux)
  end do
  TARGET_ONLY(end target data)
  call check(flux)
  call finish()
end program
