! Dense and sparse products, and particles.
#include "forms.h"
module products_kernels
  implicit none
  type particle
    real(4) :: x, y, u, v
  end type
contains
  subroutine matrix_product(a, b, c, n)
    real(8) :: a(:, :), b(:, :), c(:, :)
    integer :: n, i, j, k
    !$omp PARALLEL_NEST(2)
    do j = 1, n
      SIMD()
      do i = 1, n
        c(i, j) = 0
        do k = 1, n
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine matrix_vector(a, x, y)
    real(8) :: a(:, :), x(:), y(:), t
    integer :: i, k
    !$omp PARALLEL_LOOP private(t)
    do i = 1, size(y)
      t = 0
      do k = 1, size(x)
        t = t + a(i, k)*x(k)
      end do
      y(i) = t
    end do
  end subroutine

  subroutine vector_matrix(a, x, y)
    real(8) :: a(:, :), x(:), y(:), t
    integer :: i, k
    !$omp PARALLEL_OUTER private(t)
    do i = 1, size(y)
      t = 0
      SIMD(reduction(+:t))
      do k = 1, size(x)
        t = t + a(k, i)*x(k)
      end do
      y(i) = t
    end do
  end subroutine

  subroutine sparse_product(starts, columns, values, x, y)
    integer :: starts(:), columns(:), i, k
    real(8) :: values(:), x(:), y(:), t
    !$omp PARALLEL_OUTER private(t)
    do i = 1, size(y)
      t = 0
      SIMD(reduction(+:t))
      do k = starts(i), starts(i + 1) - 1
        t = t + values(k)*x(columns(k))
      end do
      y(i) = t
    end do
  end subroutine

  subroutine n_body(position, force)
    real(8) :: position(:, :), force(:, :), d(3), f(3), r2
    integer :: i, j
    !$omp PARALLEL_LOOP private(d, f, r2)
    do i = 1, size(position, 2)
      f = 0
      do j = 1, size(position, 2)
        if (j == i) cycle
        d = position(1:3, j) - position(1:3, i)
        r2 = sum(d**2) + 1d-3
        f = f + d/(r2*sqrt(r2))
      end do
      force(1:3, i) = f
    end do
  end subroutine

  subroutine particle_push(old, new, dt)
    type(particle) :: old(:), new(:)
    real(4) :: dt
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(old)
      new(i) = old(i)
      new(i)%v = old(i)%v - 9.81*dt
      new(i)%x = old(i)%x + old(i)%u*dt
      new(i)%y = old(i)%y + new(i)%v*dt
      if (new(i)%y < 0) then
        new(i)%y = -new(i)%y
        new(i)%v = -0.9*new(i)%v
      end if
    end do
  end subroutine

  subroutine complex_phase(z, w, factor)
    complex(8) :: z(:), w(:), factor
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(z)
      w(i) = factor*z(i)*z(i) + conjg(z(i))
    end do
  end subroutine
end module

program products
  use harness
  use products_kernels
  implicit none
  call start()
  if (wanted('matrix_product')) call time_matrix_product()
  if (wanted('matrix_vector')) call time_matrix_vector()
  if (wanted('vector_matrix')) call time_vector_matrix()
  if (wanted('sparse_product')) call time_sparse_product()
  if (wanted('n_body')) call time_n_body()
  if (wanted('particle_push')) call time_particle_push()
  if (wanted('complex_phase')) call time_complex_phase()
contains
  subroutine time_matrix_product()
    real(8), allocatable :: a(:, :), b(:, :), c(:, :)
    integer :: n
    n = min(side, 700)
    a = reshape(noise(n**2, 1), [n, n]); b = reshape(noise(n**2, 2), [n, n]); c = 0*a
    TARGET_ONLY(target data map(to:a, b) map(from:c))
    do while (timing())
      call matrix_product(a, b, c, n)
    end do
    TARGET_ONLY(end target data)
    call report(digest(c, n**2), 24d0*n**2, 2d0*n**3)
  end subroutine

  subroutine time_matrix_vector()
    real(8), allocatable :: a(:, :), x(:), y(:)
    a = reshape(noise(side**2, 1), [side, side]); x = noise(side, 2); y = 0*x
    TARGET_ONLY(target data map(to:a, x) map(from:y))
    do while (timing())
      call matrix_vector(a, x, y)
    end do
    TARGET_ONLY(end target data)
    call report(digest(y, side), 8d0*size(a), 2d0*size(a))
  end subroutine

  subroutine time_vector_matrix()
    real(8), allocatable :: a(:, :), x(:), y(:)
    a = reshape(noise(side**2, 1), [side, side]); x = noise(side, 2); y = 0*x
    TARGET_ONLY(target data map(to:a, x) map(from:y))
    do while (timing())
      call vector_matrix(a, x, y)
    end do
    TARGET_ONLY(end target data)
    call report(digest(y, side), 8d0*size(a), 2d0*size(a))
  end subroutine

  subroutine time_sparse_product()
    integer, allocatable :: starts(:), columns(:)
    real(8), allocatable :: values(:), x(:), y(:)
    integer :: n, i
    n = elements/8
    starts = [(1 + 8*i - mod(mod(i, 5)**2, 5), i=0, n)]
    values = noise(8*n, 1); x = noise(n, 2); y = 0*x
    columns = [(1 + mod(i/8 + int(200*values(i)), n), i=1, 8*n)]
    TARGET_ONLY(target data map(to:starts, columns, values, x) map(from:y))
    do while (timing())
      call sparse_product(starts, columns, values, x, y)
    end do
    TARGET_ONLY(end target data)
    call report(digest(y, n), 116d0*n, 16d0*n)
  end subroutine

  subroutine time_n_body()
    real(8), allocatable :: position(:, :), force(:, :)
    position = reshape(noise(3*side, 1), [3, side]); force = 0*position
    TARGET_ONLY(target data map(to:position) map(from:force))
    do while (timing())
      call n_body(position, force)
    end do
    TARGET_ONLY(end target data)
    call report(digest(force, 3*side), 48d0*side, 17d0*side**2)
  end subroutine

  subroutine time_particle_push()
    type(particle), allocatable :: old(:), new(:)
    allocate (old(elements/2))
    old%x = real(noise(size(old), 1)); old%y = real(noise(size(old), 2))
    old%u = old%y; old%v = -old%x; new = old
    TARGET_ONLY(target data map(to:old) map(from:new))
    do while (timing())
      call particle_push(old, new, 0.1)
    end do
    TARGET_ONLY(end target data)
    call report(digest(real(new%x + new%y + new%v, 8), size(new)), 32d0*size(new), 7d0*size(new))
  end subroutine

  subroutine time_complex_phase()
    complex(8), allocatable :: z(:), w(:)
    z = cmplx(noise(elements/2, 1), noise(elements/2, 2), 8); w = z
    TARGET_ONLY(target data map(to:z) map(from:w))
    do while (timing())
      call complex_phase(z, w, (0.6d0, 0.8d0))
    end do
    TARGET_ONLY(end target data)
    call report(digest(real(w) + 2*aimag(w), size(w)), 32d0*size(w), 14d0*size(w))
  end subroutine
end program
