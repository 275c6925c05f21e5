! Monte Carlo transport: one collision for each photon in a queue, sampled by rejection, with the dose tallied.
#include "../forms.h"
module photon_physics
  implicit none
  type photon
    real(8) :: energy, direction(3)
    integer :: voxel, seed
  end type
contains
  subroutine draw(seed, values)
    !$omp declare target
    integer, intent(inout) :: seed
    real(8), intent(out) :: values(:)
    integer :: i
    do i = 1, size(values)
      seed = int(mod(16807_8*seed, 2147483647_8))
      values(i) = seed/2147483647d0
    end do
  end subroutine

  pure subroutine deflect(u, mu, phi)
    !$omp declare target
    real(8), intent(inout) :: u(3)
    real(8), intent(in) :: mu, phi
    real(8) :: sine, flat
    sine = sqrt(max(0d0, 1 - mu**2)); flat = sqrt(u(1)**2 + u(2)**2)
    if (flat < 1d-8) then
      u = [sine*cos(phi), sine*sin(phi), mu*u(3)]
    else
      u = mu*u + sine/flat*(cos(phi)*[u(1)*u(3), u(2)*u(3), -flat**2] + sin(phi)*[-u(2), u(1), 0d0])
    end if
  end subroutine

  subroutine collide(queue, before, after, dose)
    integer, intent(in) :: queue(:)
    type(photon), intent(in) :: before(:)
    type(photon), intent(out) :: after(:)
    real(8), intent(out) :: dose(:)
    type(photon) :: p
    real(8) :: r(3), kept, least, mu, lost
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(dose)
      dose(i) = 0
    end do
    !$omp PARALLEL_OUTER private(p, r, kept, least, mu, lost)
    do i = 1, size(queue)
      p = before(queue(i))
      call draw(p%seed, r(:1))
      kept = 0
      if (r(1) > 1/(1 + (p%energy/0.2d0)**3)) then
        least = 1/(1 + 2*p%energy)
        do
          call draw(p%seed, r)
          if (r(1)*((1 - least**2)/2 - log(least)) < -log(least)) then
            kept = least**r(2)
          else
            kept = sqrt(least**2 + (1 - least**2)*r(2))
          end if
          mu = 1 - (1 - kept)/(kept*p%energy)
          if (r(3) <= 1 - kept*(1 - mu**2)/(1 + kept**2)) exit
        end do
        call draw(p%seed, r(:1))
        call deflect(p%direction, mu, 6.283185307179586d0*r(1))
      end if
      lost = p%energy*(1 - kept)
      !$omp atomic update
      dose(p%voxel) = dose(p%voxel) + lost
      p%energy = p%energy*kept
      after(i) = p
    end do
  end subroutine
end module

program main
  use problem
  use photon_physics
  implicit none
  type(photon), allocatable :: before(:), after(:)
  integer, allocatable :: queue(:)
  real(8), allocatable :: dose(:)
  integer :: n, i
  call begin('compton_events')
  n = scaled(4000, 1)
  allocate (before(2*n), after(n), queue(n), dose(scaled(2000, 1)))
  call fill(before%energy, 0.1d0, 4d0); call fill(before%voxel, 1, size(dose)); call fill(before%seed, 1, 2000000000)
  do i = 1, 2*n
    call fill(before(i)%direction, -1d0, 1d0)
    before(i)%direction = before(i)%direction/norm2(before(i)%direction)
  end do
  call fill(queue, 0, 1)
  queue = [(2*i - queue(i), i=1, n)]
  TARGET_ONLY(target data map(to:queue, before) map(from:after, dose))
  do while (timing())
    call collide(queue, before, after, dose)
  end do
  TARGET_ONLY(end target data)
  call check(dose)
  do i = 1, n
    call check(after(i)%direction)
  end do
  call finish()
end program
