! Pseudo-spectral flow: a Fourier transform of each pencil of a box, in a private copy.
#include "../forms.h"
module pencils
  implicit none
  integer, parameter :: longest = 128
contains
  pure subroutine transform(x, n, roots)
    !$omp declare target
    integer, intent(in) :: n
    complex(8), intent(inout) :: x(0:n - 1)
    complex(8), intent(in) :: roots(0:n/2 - 1)
    complex(8) :: turned
    integer :: half, start, k
    half = 1
    do while (half < n)
      do start = 0, n - 1, 2*half
        do k = 0, half - 1
          turned = roots(k*(n/(2*half)))*x(start + k + half)
          x(start + k + half) = x(start + k) - turned
          x(start + k) = x(start + k) + turned
        end do
      end do
      half = 2*half
    end do
  end subroutine

  subroutine transform_across(field, roots, reversed, spectrum)
    complex(8), intent(in), contiguous :: field(:, :, :), roots(:)
    integer, intent(in) :: reversed(:)
    complex(8), intent(out), contiguous :: spectrum(:, :, :)
    complex(8) :: pencil(longest)
    integer :: i, k, n
    n = size(field, 2)
    !$omp PARALLEL_NEST(2) private(pencil)
    do k = 1, size(field, 3)
      SIMD(private(pencil))
      do i = 1, size(field, 1)
        pencil(:n) = field(i, reversed, k)
        call transform(pencil, n, roots)
        spectrum(i, :, k) = pencil(:n)/n
      end do
    end do
  end subroutine
end module

program main
  use problem
  use pencils
  implicit none
  integer, parameter :: bits = 6, n = 2**bits
  complex(8), allocatable :: field(:, :, :), spectrum(:, :, :)
  complex(8) :: roots(n/2)
  integer :: reversed(n), k, b
  call begin('pencil_fft')
  allocate (field(scaled(33, 2), n, scaled(14, 2)))
  allocate (spectrum, mold=field)
  call fill(field, -1d0, 1d0)
  roots = [(exp(cmplx(0, -2*acos(-1d0)*k/n, 8)), k=0, n/2 - 1)]
  reversed = [(1 + sum([(ibits(k, b, 1)*2**(bits - 1 - b), b=0, bits - 1)]), k=0, n - 1)]
  TARGET_ONLY(target data map(to:field, roots, reversed) map(from:spectrum))
  do while (timing())
    call transform_across(field, roots, reversed, spectrum)
  end do
  TARGET_ONLY(end target data)
  call check(spectrum)
  call finish()
end program
