! Combustion: the production of each species in each cell, from a mechanism that is read at run time.
#include "../forms.h"
module kinetics
  implicit none
  integer, parameter :: species = 12, plain = 0, third_body = 1, fall_off = 2
  type reaction
    integer :: form, reactants(2), products(2)
    real(8) :: factor, power, activation, efficiency(species)
  end type
contains
  subroutine production(mechanism, gibbs_fit, temperature, concentration, rates)
    type(reaction), intent(in) :: mechanism(:)
    real(8), intent(in) :: gibbs_fit(4, 2, species), temperature(:), concentration(:, :)
    real(8), intent(out) :: rates(:, :)
    real(8) :: c(species), gibbs(species), change(species), t, log_t, forward, reduced, progress
    integer :: i, r, s, range
    !$omp PARALLEL_LOOP private(c, gibbs, change, t, log_t, forward, reduced, progress, r, s, range)
    do i = 1, size(temperature)
      t = temperature(i); log_t = log(t)
      range = merge(1, 2, t < 1000)
      gibbs = gibbs_fit(1, range, :)*(1 - log_t) + gibbs_fit(2, range, :)*t/2d3 &
              + gibbs_fit(3, range, :)*1d3/t - gibbs_fit(4, range, :)
      c = concentration(i, :)
      change = 0
      do r = 1, size(mechanism)
        associate (this => mechanism(r))
          forward = this%factor*exp(this%power*log_t - this%activation/t)
          if (this%form == third_body) then
            forward = forward*dot_product(this%efficiency, c)
          else if (this%form == fall_off) then
            reduced = dot_product(this%efficiency, c)*300/t
            forward = forward*reduced/(1 + reduced)*0.6d0**(1/(1 + log10(reduced)**2))
          end if
          progress = forward*(product(c(this%reactants)) &
                              - product(c(this%products))*exp(sum(gibbs(this%products)) - sum(gibbs(this%reactants))))
          do s = 1, 2
            change(this%reactants(s)) = change(this%reactants(s)) - progress
            change(this%products(s)) = change(this%products(s)) + progress
          end do
        end associate
      end do
      rates(i, :) = change
    end do
  end subroutine
end module

program main
  use problem
  use kinetics
  implicit none
  type(reaction) :: mechanism(28)
  real(8), allocatable :: temperature(:), concentration(:, :), rates(:, :)
  real(8) :: gibbs_fit(4, 2, species)
  integer :: n, r
  call begin('reaction_rates')
  n = scaled(900, 1)
  allocate (temperature(n), concentration(n, species), rates(n, species))
  call fill(temperature, 600d0, 2400d0); call fill(concentration, 0.01d0, 1d0); call fill(gibbs_fit, 0d0, 0.2d0)
  do r = 1, size(mechanism)
    mechanism(r)%form = max(plain, mod(r, 7) - 4)
    call fill(mechanism(r)%reactants, 1, species); call fill(mechanism(r)%products, 1, species)
    call fill(mechanism(r)%efficiency, 0.5d0, 2d0)
  end do
  call fill(mechanism%factor, 1d0, 9d0); call fill(mechanism%power, -0.2d0, 0.2d0)
  call fill(mechanism%activation, 0d0, 4d3)
  TARGET_ONLY(target data map(to:mechanism, gibbs_fit, temperature, concentration) map(from:rates))
  do while (timing())
    call production(mechanism, gibbs_fit, temperature, concentration, rates)
  end do
  TARGET_ONLY(end target data)
  call check(rates)
  call finish()
end program
