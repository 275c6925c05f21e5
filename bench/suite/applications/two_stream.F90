! Weather physics: diffuse radiation through the layers of each column and band, by the adding method.
#include "../forms.h"
module radiation
  implicit none
  integer, parameter :: layers = 48
  type optics
    real(8), allocatable, dimension(:, :, :) :: depth, albedo, asymmetry
  end type
contains
  elemental subroutine layer_response(depth, albedo, asymmetry, reflected, transmitted)
    !$omp declare target
    real(8), intent(in) :: depth, albedo, asymmetry
    real(8), intent(out) :: reflected, transmitted
    real(8) :: loss, backscatter, k, decay, scale
    loss = (8 - albedo*(5 + 3*asymmetry))/4
    backscatter = 0.75d0*albedo*(1 - asymmetry)
    k = sqrt(max((loss - backscatter)*(loss + backscatter), 1d-12))
    decay = exp(-k*depth)
    scale = 1/(k*(1 + decay**2) + loss*(1 - decay**2))
    reflected = scale*backscatter*(1 - decay**2)
    transmitted = 2*scale*k*decay
  end subroutine

  subroutine fluxes(columns, bands, sky, ground, incoming, net)
    integer, intent(in) :: columns, bands
    type(optics), intent(in) :: sky
    real(8), intent(in) :: ground(columns, bands), incoming(bands)
    real(8), intent(out) :: net(columns, layers + 1, bands)
    real(8) :: reflected(layers), transmitted(layers), bounces(layers), below(layers + 1), down
    integer :: g, i, k
    !$omp PARALLEL_NEST(2) private(reflected, transmitted, bounces, below, down, k)
    do g = 1, bands
      SIMD(private(reflected, transmitted, bounces, below, down))
      do i = 1, columns
        call layer_response(sky%depth(i, :, g), sky%albedo(i, :, g), sky%asymmetry(i, :, g), reflected, transmitted)
        below(layers + 1) = ground(i, g)
        do k = layers, 1, -1
          bounces(k) = 1/(1 - reflected(k)*below(k + 1))
          below(k) = reflected(k) + transmitted(k)**2*below(k + 1)*bounces(k)
        end do
        down = incoming(g)
        net(i, 1, g) = down*(1 - below(1))
        do k = 1, layers
          down = transmitted(k)*down*bounces(k)
          net(i, k + 1, g) = down*(1 - below(k + 1))
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use radiation
  implicit none
  integer, parameter :: bands = 14
  type(optics) :: sky
  real(8), allocatable :: ground(:, :), net(:, :, :)
  real(8) :: incoming(bands)
  integer :: n
  call begin('two_stream')
  n = scaled(40, 1)
  allocate (sky%depth(n, layers, bands), sky%albedo(n, layers, bands), sky%asymmetry(n, layers, bands))
  allocate (ground(n, bands), net(n, layers + 1, bands))
  call fill(sky%depth, 1d-3, 0.2d0); call fill(sky%albedo, 0.3d0, 0.99d0); call fill(sky%asymmetry, 0d0, 0.85d0)
  call fill(ground, 0.05d0, 0.8d0); call fill(incoming, 10d0, 200d0)
  TARGET_ONLY(target data map(to:sky, sky%depth, sky%albedo, sky%asymmetry, ground, incoming) map(from:net))
  do while (timing())
    call fluxes(n, bands, sky, ground, incoming, net)
  end do
  TARGET_ONLY(end target data)
  call check(net)
  call finish()
end program
