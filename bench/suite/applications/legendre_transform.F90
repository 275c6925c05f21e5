! Spectral dynamics: Fourier coefficients on each latitude from a triangle of spherical harmonics.
#include "../forms.h"
module spherical_harmonics
  implicit none
contains
  subroutine synthesis(truncation, latitudes, levels, legendre, spectrum, fourier)
    integer, intent(in) :: truncation, latitudes, levels
    real(8), intent(in) :: legendre((truncation + 1)*(truncation + 2)/2, latitudes)
    complex(8), intent(in) :: spectrum((truncation + 1)*(truncation + 2)/2, levels)
    complex(8), intent(out) :: fourier(0:truncation, 2*latitudes, levels)
    complex(8) :: even, odd
    integer :: k, j, m, n, first, last
    !$omp PARALLEL_NEST(3) private(even, odd, n, first, last)
    do k = 1, levels
      do j = 1, latitudes
        do m = 0, truncation
          first = m*(2*truncation + 3 - m)/2 + 1
          last = first + truncation - m
          even = 0; odd = 0
          SIMD(reduction(+:even))
          do n = first, last, 2
            even = even + legendre(n, j)*spectrum(n, k)
          end do
          SIMD(reduction(+:odd))
          do n = first + 1, last, 2
            odd = odd + legendre(n, j)*spectrum(n, k)
          end do
          fourier(m, j, k) = even + odd
          fourier(m, 2*latitudes + 1 - j, k) = even - odd
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use spherical_harmonics
  implicit none
  real(8), allocatable :: legendre(:, :)
  complex(8), allocatable :: spectrum(:, :), fourier(:, :, :)
  integer :: t, latitudes, levels
  call begin('legendre_transform')
  t = scaled(42, 4); latitudes = scaled(32, 4); levels = scaled(12, 4)
  allocate (legendre((t + 1)*(t + 2)/2, latitudes), spectrum((t + 1)*(t + 2)/2, levels))
  allocate (fourier(0:t, 2*latitudes, levels))
  call fill(legendre, -1d0, 1d0); call fill(spectrum, -1d0, 1d0)
  TARGET_ONLY(target data map(to:legendre, spectrum) map(from:fourier))
  do while (timing())
    call synthesis(t, latitudes, levels, legendre, spectrum, fourier)
  end do
  TARGET_ONLY(end target data)
  call check(fourier)
  call finish()
end program
