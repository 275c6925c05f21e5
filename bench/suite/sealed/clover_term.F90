! Lattice QCD: multiplies each spinor by two packed Hermitian blocks, in single precision, and sums its norm.
#include "../forms.h"
module clover_fermions
  implicit none
contains
  subroutine apply_clover(sites, diagonal, triangle, source, image, norm)
    integer, intent(in) :: sites
    real, intent(in) :: diagonal(6, 2, sites)
    complex, intent(in) :: triangle(15, 2, sites), source(6, 2, sites)
    complex, intent(out) :: image(6, 2, sites)
    real(8), intent(out) :: norm
    complex :: total(6)
    integer :: site, half, i, j, packed
    norm = 0
    !$omp PARALLEL_LOOP private(total, half, i, j, packed) reduction(+:norm)
    do site = 1, sites
      do half = 1, 2
        total = diagonal(:, half, site)*source(:, half, site)
        do i = 2, 6
          do j = 1, i - 1
            packed = (i - 1)*(i - 2)/2 + j
            total(i) = total(i) + triangle(packed, half, site)*source(j, half, site)
            total(j) = total(j) + conjg(triangle(packed, half, site))*source(i, half, site)
          end do
        end do
        image(:, half, site) = total
        norm = norm + sum(real(total)**2 + aimag(total)**2)
      end do
    end do
  end subroutine
end module

program main
  use problem
  use clover_fermions
  implicit none
  real, allocatable :: diagonal(:, :, :)
  complex, allocatable :: triangle(:, :, :), source(:, :, :), image(:, :, :)
  complex(8), allocatable :: wide(:, :, :)
  real(8) :: norm
  integer :: sites
  call begin('clover_term')
  sites = scaled(2400, 1)
  allocate (diagonal(6, 2, sites), wide(21, 2, sites), image(6, 2, sites))
  call fill(diagonal, 0.8, 1.2); call fill(wide, -0.5d0, 0.5d0)
  triangle = cmplx(wide(:15, :, :)); source = cmplx(wide(16:, :, :))
  TARGET_ONLY(target data map(to:diagonal, triangle, source) map(from:image))
  do while (timing())
    call apply_clover(sites, diagonal, triangle, source, image, norm)
  end do
  TARGET_ONLY(end target data)
  call check(cmplx(image, kind=8)); call check(norm)
  call finish()
end program
