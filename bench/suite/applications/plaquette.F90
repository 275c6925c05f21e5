! Lattice QCD: the gauge action, from products of links around each square, with a table of neighbours.
#include "../forms.h"
module gauge_fields
  implicit none
  type su3
    complex(8) :: e(3, 3)
  end type
  interface operator(*)
    module procedure times
  end interface
contains
  pure type(su3) function times(a, b)
    !$omp declare target
    type(su3), intent(in) :: a, b
    times%e = matmul(a%e, b%e)
  end function

  !> The real part of the trace of `a` times the adjoint of `b`.
  pure real(8) function overlap(a, b)
    !$omp declare target
    type(su3), intent(in) :: a, b
    overlap = real(sum(a%e*conjg(b%e)))
  end function

  subroutine gauge_action(u, ahead, spatial, temporal)
    type(su3), intent(in) :: u(:, :)
    integer, intent(in) :: ahead(:, :)
    real(8), intent(out) :: spatial, temporal
    real(8) :: square
    integer :: site, mu, nu
    spatial = 0; temporal = 0
    !$omp PARALLEL_LOOP private(square, mu, nu) reduction(+:spatial, temporal)
    do site = 1, size(u, 1)
      do mu = 2, 4
        do nu = 1, mu - 1
          square = overlap(u(site, mu)*u(ahead(site, mu), nu), u(site, nu)*u(ahead(site, nu), mu))
          if (mu == 4) then
            temporal = temporal + square
          else
            spatial = spatial + square
          end if
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use gauge_fields
  implicit none
  type(su3), allocatable :: u(:, :)
  integer, allocatable :: ahead(:, :)
  real(8) :: spatial, temporal
  integer :: n, site, mu
  call begin('plaquette')
  n = scaled(6, 4)
  allocate (u(n**4, 4), ahead(n**4, 4))
  do mu = 1, 4
    do site = 1, n**4
      call fill(u(site, mu)%e, -0.3d0, 0.6d0)
      ahead(site, mu) = site + n**(mu - 1)*merge(1 - n, 1, mod((site - 1)/n**(mu - 1), n) == n - 1)
    end do
  end do
  TARGET_ONLY(target data map(to:u, ahead))
  do while (timing())
    call gauge_action(u, ahead, spatial, temporal)
  end do
  TARGET_ONLY(end target data)
  call check([spatial, temporal])
  call finish()
end program
