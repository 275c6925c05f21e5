! Finite volumes: least-squares gradients in the cells of a polyhedral mesh, limited to make no new extremes.
#include "../forms.h"
module polyhedra
  implicit none
  integer, parameter :: fields = 5
contains
  subroutine gradients(first, neighbour, weight, to_face, q, gradient)
    integer, intent(in) :: first(:), neighbour(:)
    real(8), intent(in) :: weight(:, :), to_face(:, :), q(:, :)
    real(8), intent(out) :: gradient(:, :, :)
    real(8) :: g(3, fields), jump(fields), least(fields), most(fields), limit(fields), rise, room
    integer :: c, f, v
    !$omp PARALLEL_LOOP private(g, jump, least, most, limit, rise, room, f, v)
    do c = 1, size(q, 2)
      g = 0; least = 0; most = 0; limit = 1
      do f = first(c), first(c + 1) - 1
        if (neighbour(f) == 0) cycle
        jump = q(:, neighbour(f)) - q(:, c)
        least = min(least, jump); most = max(most, jump)
        do v = 1, fields
          g(:, v) = g(:, v) + weight(:, f)*jump(v)
        end do
      end do
      do f = first(c), first(c + 1) - 1
        do v = 1, fields
          rise = dot_product(g(:, v), to_face(:, f))
          room = merge(most(v), least(v), rise > 0)
          limit(v) = min(limit(v), (room**2 + 2*rise*room + 1d-4)/(room**2 + rise*room + 2*rise**2 + 1d-4))
        end do
      end do
      gradient(:, :, c) = g*spread(limit, 1, 3)
    end do
  end subroutine
end module

program main
  use problem
  use polyhedra
  implicit none
  integer, allocatable :: first(:), neighbour(:)
  real(8), allocatable :: weight(:, :), to_face(:, :), q(:, :), gradient(:, :, :)
  integer :: n, c, faces
  call begin('limited_gradients')
  n = scaled(1800, 1)
  allocate (first(n + 1), neighbour(7*n), q(fields, n), gradient(3, fields, n))
  first(1) = 1
  do c = 1, n
    call fill(faces, 4, 7)
    first(c + 1) = first(c) + faces
    call fill(neighbour(first(c):first(c + 1) - 1), max(1, c - 80), min(n, c + 80))
    if (mod(c, 9) == 0) neighbour(first(c)) = 0
  end do
  allocate (weight(3, first(n + 1) - 1), to_face(3, first(n + 1) - 1))
  call fill(weight, -0.5d0, 0.5d0); call fill(to_face, -0.5d0, 0.5d0); call fill(q, 0d0, 1d0)
  TARGET_ONLY(target data map(to:first, neighbour, weight, to_face, q) map(from:gradient))
  do while (timing())
    call gradients(first, neighbour, weight, to_face, q, gradient)
  end do
  TARGET_ONLY(end target data)
  call check(gradient)
  call finish()
end program
