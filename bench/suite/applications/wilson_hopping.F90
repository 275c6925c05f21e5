! Lattice QCD: the hopping term of the Wilson operator, with neighbours found from each site's number.
#include "../forms.h"
module wilson_fermions
  implicit none
contains
  !> Adds (1 - sense*gamma) times the transported spinor. Two of its spins determine the other two.
  pure subroutine hop(link, spinor, partner, phase, sense, total)
    !$omp declare target
    complex(8), intent(in) :: link(3, 3), spinor(3, 4), phase(2)
    integer, intent(in) :: partner(2), sense
    complex(8), intent(inout) :: total(3, 4)
    complex(8) :: half(3), moved(3)
    integer :: s, c
    do s = 1, 2
      half = spinor(:, s) - sense*phase(s)*spinor(:, partner(s))
      do c = 1, 3
        if (sense > 0) then
          moved(c) = link(c, 1)*half(1) + link(c, 2)*half(2) + link(c, 3)*half(3)
        else
          moved(c) = dot_product(link(:, c), half)
        end if
      end do
      total(:, s) = total(:, s) + moved
      total(:, partner(s)) = total(:, partner(s)) - sense*conjg(phase(s))*moved
    end do
  end subroutine

  subroutine hopping(extent, sites, links, source, image)
    integer, intent(in) :: extent(4), sites
    complex(8), intent(in) :: links(3, 3, 4, 0:sites - 1), source(3, 4, 0:sites - 1)
    complex(8), intent(out) :: image(3, 4, 0:sites - 1)
    complex(8), parameter :: one = (1, 0), i = (0, 1)
    complex(8), parameter :: phases(2, 4) = reshape([i, i, -one, one, i, -i, one, one], [2, 4])
    integer, parameter :: partners(2, 4) = reshape([4, 3, 4, 3, 3, 4, 3, 4], [2, 4])
    complex(8) :: total(3, 4)
    integer :: site, mu, stride, x, ahead, behind
    !$omp PARALLEL_LOOP private(total, mu, stride, x, ahead, behind)
    do site = 0, sites - 1
      total = 0
      stride = 1
      do mu = 1, 4
        x = mod(site/stride, extent(mu))
        ahead = site + (mod(x + 1, extent(mu)) - x)*stride
        behind = site + (mod(x + extent(mu) - 1, extent(mu)) - x)*stride
        call hop(links(:, :, mu, site), source(:, :, ahead), partners(:, mu), phases(:, mu), 1, total)
        call hop(links(:, :, mu, behind), source(:, :, behind), partners(:, mu), phases(:, mu), -1, total)
        stride = stride*extent(mu)
      end do
      image(:, :, site) = total
    end do
  end subroutine
end module

program main
  use problem
  use wilson_fermions
  implicit none
  complex(8), allocatable :: links(:, :, :, :), source(:, :, :), image(:, :, :)
  integer :: extent(4), sites
  call begin('wilson_hopping')
  extent = scaled(6, 4)
  sites = product(extent)
  allocate (links(3, 3, 4, sites), source(3, 4, sites), image(3, 4, sites))
  call fill(links, -0.6d0, 0.6d0); call fill(source, -1d0, 1d0)
  TARGET_ONLY(target data map(to:extent, links, source) map(from:image))
  do while (timing())
    call hopping(extent, sites, links, source, image)
  end do
  TARGET_ONLY(end target data)
  call check(image)
  call finish()
end program
