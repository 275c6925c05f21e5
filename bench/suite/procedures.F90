! Small kernels with private arrays, calls, records and generic teams.
#include "forms.h"
module procedures_kernels
  implicit none
  integer, parameter :: levels = 32, points = 8
  type gas
    real(8) :: gamma, stiffness
  end type
  type cell
    real(8) :: density, energy, pressure, sound_speed
  end type
  type ion
    real(8) :: x, y, charge
  end type
  type mesh
    real(8), allocatable :: density(:, :), speed(:, :), next(:, :)
  end type
contains
  subroutine solve_tridiagonal(lower, diagonal, upper, values)
    !$omp declare target
    real(8), intent(in) :: lower(:), upper(:)
    real(8), intent(inout) :: diagonal(:), values(:)
    real(8) :: factor
    integer :: k, n
    n = size(values)
    do k = 2, n
      factor = lower(k)/diagonal(k - 1)
      diagonal(k) = diagonal(k) - factor*upper(k - 1)
      values(k) = values(k) - factor*values(k - 1)
    end do
    values(n) = values(n)/diagonal(n)
    do k = n - 1, 1, -1
      values(k) = (values(k) - upper(k)*values(k + 1))/diagonal(k)
    end do
  end subroutine

  !> Implicit vertical diffusion, as in the physics of a climate model.
  subroutine column_physics(next, heat, mixing, columns)
    integer :: columns, i, k
    real(8) :: next(columns, levels), heat(columns, levels), mixing(columns, levels)
    real(8), dimension(levels) :: lower, diagonal, upper, values
    !$omp PARALLEL_LOOP private(lower, diagonal, upper, values)
    do i = 1, columns
      do k = 1, levels
        lower(k) = -mixing(i, k)
        upper(k) = -0.5d0*mixing(i, k)
        diagonal(k) = 1 - lower(k) - upper(k)
        values(k) = heat(i, k)
      end do
      call solve_tridiagonal(lower, diagonal, upper, values)
      next(i, :) = values
    end do
  end subroutine

  pure function physical_flux(state) result(flux)
    !$omp declare target
    real(8), intent(in) :: state(5)
    real(8) :: flux(5), speed, pressure
    speed = state(2)/(1 + state(1))
    pressure = 0.4d0*(state(5) - 0.5d0*speed*state(2))
    flux = speed*state
    flux(2) = flux(2) + pressure
    flux(5) = flux(5) + pressure*speed
  end function

  subroutine euler_flux(flux, state, faces)
    integer :: faces, i
    real(8) :: flux(faces, 5), state(faces + 1, 5), left(5), right(5)
    !$omp PARALLEL_LOOP private(left, right)
    do i = 1, faces
      left = state(i, :); right = state(i + 1, :)
      flux(i, :) = 0.5d0*(physical_flux(left) + physical_flux(right)) - (right - left)
    end do
  end subroutine

  !> The stress of a neo-Hookean solid, from the deformation at each point.
  subroutine stress(sigma, deformation, count)
    integer :: count, i, k
    real(8) :: sigma(count, 3, 3), deformation(count, 3, 3), f(3, 3), b(3, 3), mean
    !$omp PARALLEL_LOOP private(f, b, mean)
    do i = 1, count
      f = deformation(i, :, :)
      b = matmul(f, transpose(f))
      mean = (b(1, 1) + b(2, 2) + b(3, 3))/3
      do k = 1, 3
        b(k, k) = b(k, k) - mean
      end do
      sigma(i, :, :) = 80*b
    end do
  end subroutine

  subroutine polynomial(a, b, coefficients)
    real(8) :: a(:), b(:), coefficients(6), total
    integer :: i, k
    !$omp PARALLEL_LOOP firstprivate(coefficients) private(total)
    do i = 1, size(a)
      total = coefficients(6)
      do k = 5, 1, -1
        total = total*b(i) + coefficients(k)
      end do
      a(i) = total
    end do
  end subroutine

  pure subroutine close_state(one, material)
    !$omp declare target
    type(cell), intent(inout) :: one
    type(gas), intent(in) :: material
    one%pressure = (material%gamma - 1)*one%density*one%energy + material%stiffness
    one%sound_speed = sqrt(material%gamma*one%pressure/one%density)
  end subroutine

  subroutine gas_state(cells, material)
    type(cell) :: cells(:)
    type(gas) :: material
    integer :: i
    !$omp PARALLEL_LOOP firstprivate(material)
    do i = 1, size(cells)
      call close_state(cells(i), material)
    end do
  end subroutine

  !> Shares each ion's charge among the four nodes around it.
  subroutine deposit(nodes, ions, n)
    integer :: n, p, i, j
    real(8) :: nodes(0:n, 0:n), x, y
    type(ion) :: ions(:)
    !$omp PARALLEL_OUTER private(i, j, x, y)
    do p = 1, size(ions)
      x = ions(p)%x*n; y = ions(p)%y*n
      i = int(x); j = int(y)
      x = x - i; y = y - j
      !$omp atomic
      nodes(i, j) = nodes(i, j) - ions(p)%charge*(1 - x)*(1 - y)
      !$omp atomic
      nodes(i + 1, j) = nodes(i + 1, j) - ions(p)%charge*x*(1 - y)
      !$omp atomic
      nodes(i, j + 1) = nodes(i, j + 1) - ions(p)%charge*(1 - x)*y
      !$omp atomic
      nodes(i + 1, j + 1) = nodes(i + 1, j + 1) - ions(p)%charge*x*y
    end do
  end subroutine

  subroutine advection(tile, n)
    type(mesh) :: tile
    integer :: n, i, j
    real(8) :: along, across
    !$omp PARALLEL_NEST(2) private(along, across)
    do j = 2, n
      SIMD(private(along, across))
      do i = 2, n
        along = tile%speed(i, j)*(tile%density(i, j) - tile%density(i - 1, j))
        across = tile%speed(i, j - 1)*(tile%density(i, j) - tile%density(i, j - 1))
        tile%next(i, j) = tile%density(i, j) - 0.1d0*(along + across)
      end do
    end do
  end subroutine

  pure real(8) function crossing_time(depth, speed)
    !$omp declare target
    real(8), intent(in) :: depth, speed
    crossing_time = 0.5d0/(abs(speed) + sqrt(9.81d0*depth))
  end function

  subroutine stable_step(depth, speed, n, step)
    integer :: n, i, j
    real(8) :: depth(n, n), speed(n, n), step
    step = huge(step)
    !$omp PARALLEL_NEST(2) reduction(min:step)
    do j = 2, n - 1
      SIMD(reduction(min:step))
      do i = 2, n - 1
        step = min(step, crossing_time(depth(i, j), speed(i, j)))
      end do
    end do
  end subroutine

  !> The sum of the three derivatives in each spectral element, which a team holds for itself.
  subroutine spectral_element(change, u, derivative, count)
    integer :: count, e, i, j, k, l
    real(8), dimension(points, points, points, count) :: change, u
    real(8) :: derivative(points, points), own(points, points, points), total
    !$omp PARALLEL_BLOCKS private(own, total)
    do e = 1, count
      BLOCK_NEST(3, )
      do k = 1, points
        do j = 1, points
          SIMD()
          do i = 1, points
            own(i, j, k) = u(i, j, k, e)
          end do
        end do
      end do
      BLOCK_NEST(3, private(total))
      do k = 1, points
        do j = 1, points
          SIMD(private(total))
          do i = 1, points
            total = 0
            do l = 1, points
              total = total + derivative(i, l)*own(l, j, k) + derivative(j, l)*own(i, l, k) &
                      + derivative(k, l)*own(i, j, l)
            end do
            change(i, j, k, e) = total
          end do
        end do
      end do
    end do
  end subroutine

  subroutine normalise(a, b, n)
    integer :: n, i, j
    real(8) :: a(n, n), b(n, n), squares, factor
    !$omp PARALLEL_BLOCKS private(squares, factor)
    do j = 1, n
      squares = 0
      BLOCK_LOOP(reduction(+:squares))
      do i = 1, n
        squares = squares + b(i, j)*b(i, j)
      end do
      factor = 1/sqrt(squares)
      BLOCK_LOOP()
      do i = 1, n
        a(i, j) = factor*b(i, j)
      end do
    end do
  end subroutine
end module

program procedures
  use harness
  use procedures_kernels
  implicit none
  real(8), allocatable :: a(:), b(:), c(:)
  real(8) :: step = 0
  integer :: order

  call start()
  b = noise(elements, 1); c = noise(elements, 2); a = 0*b
  ! The square must fit in the line.
  order = side - merge(1, 0, side**2 > elements)
  TARGET_ONLY(target data map(to:a, b, c))
  do while (launching('column_physics')); call column_physics(a, b, c, elements/levels); end do
  call report_line(24, 10)
  do while (launching('euler_flux')); call euler_flux(a, b, elements/5 - 1); end do
  call report_line(16, 9)
  do while (launching('stress')); call stress(a, b, elements/9); end do
  call report_line(16, 7)
  do while (launching('polynomial')); call polynomial(a, b, c(1:6)); end do
  call report_line(16, 10)
  do while (launching('stable_step')); call stable_step(b, c, order, step); end do
  call report(step, 16d0*elements, 5d0*elements)
  do while (launching('spectral_element')); call spectral_element(a, b, c, elements/points**3); end do
  call report_line(16, 48)
  do while (launching('normalise')); call normalise(a, b, order); end do
  call report_line(16, 3)
  TARGET_ONLY(end target data)
  if (wanted('gas_state')) call time_gas_state()
  if (wanted('deposit')) call time_deposit()
  if (wanted('advection')) call time_advection()
contains
  !> For a kernel that writes `a`, with what it does for each element. Leaves `a` zero for the next.
  subroutine report_line(bytes, operations)
    integer, intent(in) :: bytes, operations
    TARGET_ONLY(target update from(a))
    call report(digest(a, elements), 1d0*bytes*elements, 1d0*operations*elements)
    a = 0
    TARGET_ONLY(target update to(a))
  end subroutine

  subroutine time_gas_state()
    type(cell), allocatable :: cells(:)
    integer :: i
    cells = [(cell(b(i), c(i), 0, 0), i=1, elements/2)]
    TARGET_ONLY(target data map(tofrom:cells))
    do while (timing())
      call gas_state(cells, gas(1.4d0, 0.5d0))
    end do
    TARGET_ONLY(end target data)
    call report(digest(cells%pressure + cells%sound_speed, size(cells)), 32d0*size(cells), 7d0*size(cells))
  end subroutine

  !> The nodes gain the same in every launch.
  subroutine time_deposit()
    type(ion), allocatable :: ions(:)
    real(8), allocatable :: nodes(:)
    integer :: i, n, launches
    ions = [(ion(b(i), c(i), 1 + mod(i, 3)), i=1, elements/2)]
    n = side/4; launches = 0
    allocate (nodes((n + 1)**2), source=0d0)
    TARGET_ONLY(target data map(to:ions) map(tofrom:nodes))
    do while (timing())
      call deposit(nodes, ions, n)
      launches = launches + 1
    end do
    TARGET_ONLY(end target data)
    call report(digest(nodes, size(nodes))/launches, 24d0*size(ions), 18d0*size(ions))
  end subroutine

  subroutine time_advection()
    type(mesh) :: tile
    tile%density = reshape(b, [order, order]); tile%speed = reshape(c, [order, order])
    tile%next = 0*tile%speed
    TARGET_ONLY(target data map(to:tile, tile%density, tile%speed) map(tofrom:tile%next))
    do while (timing())
      call advection(tile, order)
    end do
    TARGET_ONLY(end target data)
    call report(digest(tile%next, order**2), 24d0*order**2, 7d0*order**2)
  end subroutine
end program
