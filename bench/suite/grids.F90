! Stencils, convolutions and other loops over grids.
#include "forms.h"
module grids_kernels
  implicit none
contains
  subroutine jacobi_2d(u, v)
    real(8) :: u(:, :), v(:, :)
    integer :: i, j
    !$omp PARALLEL_NEST(2)
    do j = 2, size(u, 2) - 1
      SIMD()
      do i = 2, size(u, 1) - 1
        v(i, j) = 0.25d0*(u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
      end do
    end do
  end subroutine

  subroutine heat_3d(u, v, n)
    integer :: n, i, j, k
    real(8) :: u(n, n, n), v(n, n, n)
    !$omp PARALLEL_NEST(3)
    do k = 2, n - 1
      do j = 2, n - 1
        SIMD()
        do i = 2, n - 1
          v(i, j, k) = 0.4d0*u(i, j, k) + 0.1d0*(u(i - 1, j, k) + u(i + 1, j, k) &
                       + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1))
        end do
      end do
    end do
  end subroutine

  subroutine periodic(u, v, n)
    real(8) :: u(:, :), v(:, :)
    integer :: n, i, j, east, west
    !$omp PARALLEL_NEST(2) private(east, west)
    do j = 1, n
      SIMD(private(east, west))
      do i = 1, n
        east = mod(i, n) + 1
        west = i - 1
        if (west < 1) west = n
        v(i, j) = u(east, j) + u(west, j) + u(i, modulo(j - 2, n) + 1) - 3*u(i, j)
      end do
    end do
  end subroutine

  subroutine residual(u, v, n, worst)
    real(8) :: u(0:*), v(0:*), worst
    integer :: n, i, j, at
    worst = 0
    !$omp PARALLEL_NEST(2) private(at) reduction(max:worst) ON_TARGET(map(to:u(0:n*n - 1)) map(tofrom:v(0:n*n - 1)))
    do j = 1, n - 2
      SIMD(private(at) reduction(max:worst))
      do i = 1, n - 2
        at = j*n + i
        v(at) = 0.25d0*(u(at - 1) + u(at + 1) + u(at - n) + u(at + n))
        worst = max(worst, abs(v(at) - u(at)))
      end do
    end do
  end subroutine

  subroutine transposition(u, v)
    real(8) :: u(:, :), v(:, :)
    integer :: i, j
    !$omp PARALLEL_NEST(2)
    do j = 1, size(u, 2)
      SIMD()
      do i = 1, size(u, 1)
        v(j, i) = u(i, j)
      end do
    end do
  end subroutine

  subroutine convolution(image, weights, blurred, radius)
    integer :: radius, i, j, p, q
    real(4) :: image(:, :), weights(-radius:radius, -radius:radius), blurred(:, :), t
    !$omp PARALLEL_NEST(2) private(t)
    do j = 1 + radius, size(image, 2) - radius
      SIMD(private(t))
      do i = 1 + radius, size(image, 1) - radius
        t = 0
        do q = -radius, radius
          do p = -radius, radius
            t = t + weights(p, q)*image(i + p, j + q)
          end do
        end do
        blurred(i, j) = t
      end do
    end do
  end subroutine

  subroutine team_scratch(u, v)
    real(8) :: u(:, :), v(:, :), flux(65)
    integer :: i, j
    !$omp PARALLEL_BLOCKS private(flux)
    do j = 1, size(u, 2)
      BLOCK_LOOP()
      do i = 1, 65
        flux(i) = u(i, j)**2/2
      end do
      BLOCK_LOOP()
      do i = 1, 64
        v(i, j) = u(i, j) - 0.1d0*(flux(i + 1) - flux(i))
      end do
    end do
  end subroutine

  subroutine mandelbrot(counts, n)
    integer :: counts(:, :), n, i, j, k
    real(8) :: x, y, t
    !$omp PARALLEL_NEST(2) private(x, y, t, k)
    do j = 1, n
      SIMD(private(x, y, t, k))
      do i = 1, n
        x = 0; y = 0; k = 0
        do while (x*x + y*y <= 4 .and. k < 50)
          t = x*x - y*y + (2.5d0*i/n - 2.01d0)
          y = 2*x*y + (2.5d0*j/n - 1.26d0)
          x = t; k = k + 1
        end do
        counts(i, j) = k
      end do
    end do
  end subroutine
end module

program grids
  use harness
  use grids_kernels
  implicit none
  call start()
  call time_squares()
  if (wanted('heat_3d')) call time_heat_3d()
  if (wanted('convolution')) call time_convolution()
  if (wanted('team_scratch')) call time_team_scratch()
  if (wanted('mandelbrot')) call time_mandelbrot()
contains
  subroutine time_squares()
    real(8), allocatable :: u(:, :), v(:, :)
    real(8) :: worst = 0
    u = reshape(noise(side**2, 1), [side, side]); v = 0*u
    TARGET_ONLY(target data map(to:u, v))
    do while (launching('jacobi_2d')); call jacobi_2d(u, v); end do
    call report_square(v, 1d0, 4)
    do while (launching('periodic')); call periodic(u, v, side); end do
    call report_square(v, 1d0, 4)
    do while (launching('residual')); call residual(u, v, side, worst); end do
    call report_square(v, worst, 7)
    do while (launching('transposition')); call transposition(u, v); end do
    call report_square(v, 1d0, 0)
    TARGET_ONLY(end target data)
  end subroutine

  !> Leaves `v` zero for the next kernel.
  subroutine report_square(v, factor, operations)
    real(8) :: v(:, :), factor
    integer :: operations
    TARGET_ONLY(target update from(v))
    call report(digest(v, size(v))*factor, 16d0*size(v), 1d0*operations*size(v))
    v = 0
    TARGET_ONLY(target update to(v))
  end subroutine

  subroutine time_heat_3d()
    real(8), allocatable :: u(:, :, :), v(:, :, :)
    u = reshape(noise(edge**3, 1), [edge, edge, edge])
    allocate (v(edge, edge, edge), source=0d0)
    TARGET_ONLY(target data map(to:u) map(tofrom:v))
    do while (timing())
      call heat_3d(u, v, edge)
    end do
    TARGET_ONLY(end target data)
    call report(digest(v, size(v)), 16d0*size(v), 8d0*size(v))
  end subroutine

  subroutine time_convolution()
    real(4), allocatable :: u(:, :), w(:), v(:, :)
    u = reshape(real(noise(side**2, 1)), [side, side]); w = real(noise(25, 2))
    allocate (v(side, side), source=0.0)
    TARGET_ONLY(target data map(to:u, w) map(tofrom:v))
    do while (timing())
      call convolution(u, w, v, nint(sqrt(real(size(w))))/2)
    end do
    TARGET_ONLY(end target data)
    call report(digest(real(v, 8), size(v)), 8d0*size(v), 50d0*size(v))
  end subroutine

  subroutine time_team_scratch()
    real(8), allocatable :: u(:, :), v(:, :)
    u = reshape(noise(elements, 1), [65, elements/65])
    allocate (v(64, elements/65), source=0d0)
    TARGET_ONLY(target data map(to:u) map(tofrom:v))
    do while (timing())
      call team_scratch(u, v)
    end do
    TARGET_ONLY(end target data)
    call report(digest(v, size(v)), 16d0*size(v), 5d0*size(v))
  end subroutine

  subroutine time_mandelbrot()
    integer, allocatable :: counts(:, :)
    allocate (counts(min(side, 1000), min(side, 1000)))
    TARGET_ONLY(target data map(from:counts))
    do while (timing())
      call mandelbrot(counts, size(counts, 1))
    end do
    TARGET_ONLY(end target data)
    call report(digest(real(counts, 8), size(counts)), 4d0*size(counts), 10d0*sum(counts))
  end subroutine
end program
