! Weather dynamics: upwind fluxes on the edges of a blocked triangular mesh, then their divergence in its cells.
#include "../forms.h"
module triangular_mesh
  implicit none
  type connectivity
    integer, allocatable :: index(:, :, :), block(:, :, :)
  end type
contains
  subroutine flux_divergence(cells_of, edges_of, geometry, wind, tracer, flux, divergence)
    type(connectivity), intent(in) :: cells_of, edges_of
    real(8), intent(in), dimension(:, :, :) :: geometry, wind, tracer
    real(8), intent(out), dimension(:, :, :) :: flux, divergence
    integer :: b, k, i
    !$omp PARALLEL_BLOCKS
    do b = 1, size(flux, 3)
      BLOCK_NEST(2, )
      do k = 1, size(flux, 2)
        SIMD()
        do i = 1, size(flux, 1)
          flux(i, k, b) = wind(i, k, b)*merge(tracer(cells_of%index(i, b, 1), k, cells_of%block(i, b, 1)), &
                                              tracer(cells_of%index(i, b, 2), k, cells_of%block(i, b, 2)), &
                                              wind(i, k, b) >= 0)
        end do
      end do
    end do
    !$omp PARALLEL_BLOCKS
    do b = 1, size(divergence, 3)
      BLOCK_NEST(2, )
      do k = 1, size(divergence, 2)
        SIMD()
        do i = 1, size(divergence, 1)
          divergence(i, k, b) = geometry(i, 1, b)*flux(edges_of%index(i, b, 1), k, edges_of%block(i, b, 1)) &
                                + geometry(i, 2, b)*flux(edges_of%index(i, b, 2), k, edges_of%block(i, b, 2)) &
                                + geometry(i, 3, b)*flux(edges_of%index(i, b, 3), k, edges_of%block(i, b, 3))
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use triangular_mesh
  implicit none
  integer, parameter :: width = 32, levels = 47
  type(connectivity) :: cells_of, edges_of
  real(8), allocatable, dimension(:, :, :) :: geometry, wind, tracer, flux, divergence
  integer :: cells, edges
  call begin('icosahedral_divergence')
  cells = scaled(24, 1); edges = 3*cells/2
  allocate (geometry(width, 3, cells), tracer(width, levels, cells), wind(width, levels, edges))
  allocate (flux, mold=wind); allocate (divergence, mold=tracer)
  call fill(geometry, -1d0, 1d0); call fill(tracer, 0d0, 1d0); call fill(wind, -1d0, 1d0)
  call connect(cells_of, edges, cells, 2); call connect(edges_of, cells, edges, 3)
  TARGET_ONLY(target data map(to:cells_of, cells_of%index, cells_of%block, edges_of, edges_of%index, edges_of%block))
  TARGET_ONLY(target data map(to:geometry, wind, tracer) map(alloc:flux) map(from:divergence))
  do while (timing())
    call flux_divergence(cells_of, edges_of, geometry, wind, tracer, flux, divergence)
  end do
  TARGET_ONLY(end target data)
  TARGET_ONLY(end target data)
  call check(divergence)
  call finish()
contains
  subroutine connect(table, from, to, neighbours)
    type(connectivity), intent(out) :: table
    integer, intent(in) :: from, to, neighbours
    integer :: b
    allocate (table%index(width, from, neighbours), table%block(width, from, neighbours))
    call fill(table%index, 1, width)
    do b = 1, from
      call fill(table%block(:, b, :), max(1, b*to/from - 1), min(to, b*to/from + 1))
    end do
  end subroutine
end program
