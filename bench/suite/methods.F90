! Well-known methods, each as one short loop nest.
#include "forms.h"
module methods_kernels
  implicit none
contains
  subroutine game_of_life(old, new)
    integer :: old(:, :), new(:, :), i, j, around
    !$omp PARALLEL_NEST(2) private(around)
    do j = 2, size(old, 2) - 1
      SIMD(private(around))
      do i = 2, size(old, 1) - 1
        around = sum(old(i - 1:i + 1, j - 1:j + 1)) - old(i, j)
        if (around == 3 .or. (around == 2 .and. old(i, j) == 1)) then
          new(i, j) = 1
        else
          new(i, j) = 0
        end if
      end do
    end do
  end subroutine

  !> One system for each row, by the Thomas algorithm.
  subroutine tridiagonal(u, v, work)
    real(8) :: u(:, :), v(:, :), work(:, :), pivot
    integer :: i, k
    !$omp PARALLEL_LOOP private(pivot)
    do i = 1, size(u, 1)
      work(i, 1) = -0.25d0; v(i, 1) = u(i, 1)/4
      do k = 2, size(u, 2)
        pivot = 1/(4 + u(i, k) + work(i, k - 1))
        work(i, k) = -pivot
        v(i, k) = (u(i, k) + v(i, k - 1))*pivot
      end do
      do k = size(u, 2) - 1, 1, -1
        v(i, k) = v(i, k) - work(i, k)*v(i, k + 1)
      end do
    end do
  end subroutine

  subroutine lattice_boltzmann(f, g, n)
    integer :: n, i, j, q, cx(9), cy(9)
    real(8) :: f(n, n, 9), g(n, n, 9), here(9), weight(9), density, ux, uy, along
    cx = [0, 1, 0, -1, 0, 1, -1, -1, 1]; cy = [0, 0, 1, 0, -1, 1, 1, -1, -1]
    weight = [16, 4, 4, 4, 4, 1, 1, 1, 1]/36d0
    !$omp PARALLEL_NEST(2) private(here, density, ux, uy, along)
    do j = 2, n - 1
      SIMD(private(here, density, ux, uy, along))
      do i = 2, n - 1
        do q = 1, 9
          here(q) = f(i - cx(q), j - cy(q), q)
        end do
        density = sum(here)
        ux = sum(cx*here)/density; uy = sum(cy*here)/density
        do q = 1, 9
          along = 3*(cx(q)*ux + cy(q)*uy)
          g(i, j, q) = 0.4d0*here(q) &
                       + 0.6d0*weight(q)*density*(1 + along + along**2/2 - 1.5d0*(ux**2 + uy**2))
        end do
      end do
    end do
  end subroutine

  subroutine nearest_centre(points, centres, labels)
    real(4) :: points(:, :), centres(:, :), distance, least
    integer :: labels(:), i, c, d
    !$omp PARALLEL_LOOP private(distance, least)
    do i = 1, size(points, 2)
      least = huge(least)
      do c = 1, size(centres, 2)
        distance = 0
        do d = 1, size(points, 1)
          distance = distance + (points(d, i) - centres(d, c))**2
        end do
        if (distance < least) then
          least = distance; labels(i) = c
        end if
      end do
    end do
  end subroutine

  subroutine softmax(u, v)
    real(8) :: u(:, :), v(:, :), top, total
    integer :: i, j
    !$omp PARALLEL_OUTER private(top, total)
    do j = 1, size(u, 2)
      top = maxval(u(:, j)); total = 0
      SIMD(reduction(+:total))
      do i = 1, size(u, 1)
        v(i, j) = exp(u(i, j) - top)
        total = total + v(i, j)
      end do
      SIMD()
      do i = 1, size(u, 1)
        v(i, j) = v(i, j)/total
      end do
    end do
  end subroutine

  subroutine shallow_water(h, q, change)
    real(8) :: h(:), q(:), change(:), speed, left, right
    integer :: i
    !$omp PARALLEL_LOOP private(speed, left, right)
    do i = 2, size(h) - 1
      speed = maxval(abs(q(i - 1:i + 1))/h(i - 1:i + 1) + sqrt(9.81d0*h(i - 1:i + 1)))
      left = q(i - 1)**2/h(i - 1) + 4.905d0*h(i - 1)**2
      right = q(i + 1)**2/h(i + 1) + 4.905d0*h(i + 1)**2
      change(i) = (left - right)/2 + speed*(q(i - 1) - 2*q(i) + q(i + 1))/2
    end do
  end subroutine

  !> Newton's method, for as many steps as each orbit needs.
  subroutine kepler(a, b)
    real(8) :: a(:), b(:), angle, change
    integer :: i, step
    !$omp PARALLEL_LOOP private(angle, change)
    do i = 1, size(a)
      angle = 3*b(i)
      do step = 1, 20
        change = (angle - 0.5d0*sin(angle) - 3*b(i))/(1 - 0.5d0*cos(angle))
        angle = angle - change
        if (abs(change) < 1d-10) exit
      end do
      a(i) = angle
    end do
  end subroutine

  subroutine restriction(fine, coarse)
    real(8) :: fine(:, :), coarse(:, :)
    integer :: i, j
    !$omp PARALLEL_NEST(2)
    do j = 1, size(coarse, 2)
      SIMD()
      do i = 1, size(coarse, 1)
        coarse(i, j) = 0.5d0*fine(2*i, 2*j) + 0.125d0*(fine(2*i - 1, 2*j) + fine(2*i + 1, 2*j) &
                       + fine(2*i, 2*j - 1) + fine(2*i, 2*j + 1))
      end do
    end do
  end subroutine

  subroutine lennard_jones(x, y, z, energy)
    real(8) :: x(:), y(:), z(:), energy, dx, dy, dz, r2, r6
    integer :: i, j
    energy = 0
    !$omp PARALLEL_OUTER private(dx, dy, dz, r2, r6) reduction(+:energy)
    do i = 1, size(x)
      SIMD(private(dx, dy, dz, r2, r6) reduction(+:energy))
      do j = i + 1, size(x)
        dx = x(i) - x(j); dy = y(i) - y(j); dz = z(i) - z(j)
        dx = dx - anint(dx); dy = dy - anint(dy); dz = dz - anint(dz)
        r2 = dx**2 + dy**2 + dz**2 + 0.01d0
        if (r2 > 0.16d0) cycle
        r6 = (0.01d0/r2)**3
        energy = energy + 4*r6*(r6 - 1)
      end do
    end do
  end subroutine

  subroutine random_walks(ends, steps)
    integer :: ends(:), steps, i, k
    integer(8) :: state
    !$omp PARALLEL_LOOP private(state)
    do i = 1, size(ends)
      state = i*2654435761_8
      ends(i) = 0
      do k = 1, steps
        state = ieor(state, ishft(state, 13))
        state = ieor(state, ishft(state, -7))
        state = ieor(state, ishft(state, 17))
        ends(i) = ends(i) + merge(1, -1, btest(state, 20))
      end do
    end do
  end subroutine
end module

program methods
  use harness
  use methods_kernels
  implicit none
  call start()
  if (wanted('game_of_life')) call time_game_of_life()
  if (wanted('tridiagonal')) call time_tridiagonal()
  if (wanted('lattice_boltzmann')) call time_lattice_boltzmann()
  if (wanted('nearest_centre')) call time_nearest_centre()
  if (wanted('softmax')) call time_softmax()
  if (wanted('shallow_water')) call time_shallow_water()
  if (wanted('kepler')) call time_kepler()
  if (wanted('restriction')) call time_restriction()
  if (wanted('lennard_jones')) call time_lennard_jones()
  if (wanted('random_walks')) call time_random_walks()
contains
  subroutine time_game_of_life()
    integer, allocatable :: u(:, :), v(:, :)
    u = reshape(int(1.5d0*noise(side**2, 1)), [side, side]); v = 0*u
    TARGET_ONLY(target data map(to:u) map(tofrom:v))
    do while (timing())
      call game_of_life(u, v)
    end do
    TARGET_ONLY(end target data)
    call report(digest(real(v, 8), size(v)), 8d0*size(v), 0d0)
  end subroutine

  subroutine time_tridiagonal()
    real(8), allocatable :: u(:, :), v(:, :), work(:, :)
    u = reshape(noise(side**2, 1), [side, side]); v = 0*u; work = v
    TARGET_ONLY(target data map(to:u) map(tofrom:v) map(alloc:work))
    do while (timing())
      call tridiagonal(u, v, work)
    end do
    TARGET_ONLY(end target data)
    call report(digest(v, size(v)), 24d0*size(v), 7d0*size(v))
  end subroutine

  subroutine time_lattice_boltzmann()
    real(8), allocatable :: u(:), v(:)
    u = noise(9*(side/3)**2, 1); v = 0*u
    TARGET_ONLY(target data map(to:u) map(tofrom:v))
    do while (timing())
      call lattice_boltzmann(u, v, side/3)
    end do
    TARGET_ONLY(end target data)
    call report(digest(v, size(v)), 16d0*size(v), 20d0*size(v))
  end subroutine

  subroutine time_nearest_centre()
    real(4), allocatable :: points(:, :), centres(:, :)
    integer, allocatable :: labels(:)
    points = reshape(real(noise(elements, 1)), [4, elements/4])
    centres = reshape(real(noise(64, 2)), [4, 16])
    allocate (labels(elements/4))
    TARGET_ONLY(target data map(to:points, centres) map(from:labels))
    do while (timing())
      call nearest_centre(points, centres, labels)
    end do
    TARGET_ONLY(end target data)
    call report(digest(real(labels, 8), size(labels)), 5d0*elements, 48d0*elements)
  end subroutine

  subroutine time_softmax()
    real(8), allocatable :: u(:, :), v(:, :)
    u = reshape(noise(side**2, 1), [side, side]); v = 0*u
    TARGET_ONLY(target data map(to:u) map(tofrom:v))
    do while (timing())
      call softmax(u, v)
    end do
    TARGET_ONLY(end target data)
    call report(digest(v, size(v)), 16d0*size(v), 5d0*size(v))
  end subroutine

  subroutine time_shallow_water()
    real(8), allocatable :: h(:), q(:), change(:)
    h = 1 + noise(elements, 1); q = noise(elements, 2); change = 0*h
    TARGET_ONLY(target data map(to:h, q) map(tofrom:change))
    do while (timing())
      call shallow_water(h, q, change)
    end do
    TARGET_ONLY(end target data)
    call report(digest(change, elements), 24d0*elements, 30d0*elements)
  end subroutine

  subroutine time_kepler()
    real(8), allocatable :: a(:), b(:)
    b = noise(min(elements, 1000000), 1); a = 0*b
    TARGET_ONLY(target data map(to:b) map(from:a))
    do while (timing())
      call kepler(a, b)
    end do
    TARGET_ONLY(end target data)
    call report(digest(a, size(a)), 16d0*size(a), 36d0*size(a))
  end subroutine

  subroutine time_restriction()
    real(8), allocatable :: u(:, :), v(:, :)
    u = reshape(noise(side**2, 1), [side, side])
    allocate (v((side - 1)/2, (side - 1)/2), source=0d0)
    TARGET_ONLY(target data map(to:u) map(tofrom:v))
    do while (timing())
      call restriction(u, v)
    end do
    TARGET_ONLY(end target data)
    call report(digest(v, size(v)), 40d0*size(v), 6d0*size(v))
  end subroutine

  subroutine time_lennard_jones()
    real(8), allocatable :: x(:), y(:), z(:)
    real(8) :: energy
    x = noise(side, 1); y = noise(side, 2); z = noise(side, 3)
    TARGET_ONLY(target data map(to:x, y, z))
    do while (timing())
      call lennard_jones(x, y, z, energy)
    end do
    TARGET_ONLY(end target data)
    call report(energy, 24d0*side, 9d0*side**2)
  end subroutine

  subroutine time_random_walks()
    integer, allocatable :: ends(:)
    allocate (ends(elements/8))
    TARGET_ONLY(target data map(from:ends))
    do while (timing())
      call random_walks(ends, 2*edge/7 + 20)
    end do
    TARGET_ONLY(end target data)
    call report(digest(real(ends, 8), size(ends)), 4d0*size(ends), 0d0)
  end subroutine
end program
