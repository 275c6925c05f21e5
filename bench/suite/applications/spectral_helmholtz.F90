! Spectral elements: the Helmholtz operator on each curved element, as small matrix products.
#include "../forms.h"
module spectral_operators
  implicit none
  integer, parameter :: n = 7
contains
  pure subroutine multiply(a, rows, b, inner, c, columns)
    !$omp declare target
    integer, intent(in) :: rows, inner, columns
    real(8), intent(in) :: a(rows, inner), b(inner, columns)
    real(8), intent(out) :: c(rows, columns)
    integer :: i, j, k
    do j = 1, columns
      do i = 1, rows
        c(i, j) = 0
        do k = 1, inner
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine helmholtz(elements, d, dt, metric, mass, u, w)
    integer, intent(in) :: elements
    real(8), intent(in) :: d(n, n), dt(n, n), metric(n, n, n, 6, elements)
    real(8), intent(in) :: mass(n, n, n, elements), u(n, n, n, elements)
    real(8), intent(out) :: w(n, n, n, elements)
    real(8), dimension(n, n, n) :: ur, us, ut, fr, fs, ft
    integer :: e, k
    !$omp PARALLEL_OUTER private(ur, us, ut, fr, fs, ft, k)
    do e = 1, elements
      call multiply(d, n, u(1, 1, 1, e), n, ur, n*n)
      do k = 1, n
        call multiply(u(1, 1, k, e), n, dt, n, us(1, 1, k), n)
      end do
      call multiply(u(1, 1, 1, e), n*n, dt, n, ut, n)
      fr = metric(:, :, :, 1, e)*ur + metric(:, :, :, 2, e)*us + metric(:, :, :, 3, e)*ut
      fs = metric(:, :, :, 2, e)*ur + metric(:, :, :, 4, e)*us + metric(:, :, :, 5, e)*ut
      ft = metric(:, :, :, 3, e)*ur + metric(:, :, :, 5, e)*us + metric(:, :, :, 6, e)*ut
      call multiply(dt, n, fr, n, ur, n*n)
      do k = 1, n
        call multiply(fs(1, 1, k), n, d, n, us(1, 1, k), n)
      end do
      call multiply(ft, n*n, d, n, ut, n)
      w(:, :, :, e) = ur + us + ut + mass(:, :, :, e)*u(:, :, :, e)
    end do
  end subroutine
end module

program main
  use problem
  use spectral_operators
  implicit none
  real(8), allocatable :: metric(:, :, :, :, :), mass(:, :, :, :), u(:, :, :, :), w(:, :, :, :)
  real(8) :: d(n, n), dt(n, n)
  integer :: elements
  call begin('spectral_helmholtz')
  elements = scaled(96, 1)
  allocate (metric(n, n, n, 6, elements), u(n, n, n, elements))
  allocate (mass, w, mold=u)
  call fill(d, -1d0, 1d0); call fill(metric, 0d0, 1d0); call fill(mass, 1d0, 2d0); call fill(u, -1d0, 1d0)
  dt = transpose(d)
  TARGET_ONLY(target data map(to:d, dt, metric, mass, u) map(from:w))
  do while (timing())
    call helmholtz(elements, d, dt, metric, mass, u, w)
  end do
  TARGET_ONLY(end target data)
  call check(w)
  call finish()
end program
