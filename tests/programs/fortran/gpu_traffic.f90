! Loads and stores that a GPU makes in another place, or not at all. The sizes leave ragged tiles.
program gpu_traffic
  implicit none
  type particle
    real :: x, y, u, v
  end type

  call transpositions(5, 7)
  call transpositions(37, 29)
  call transpositions(93, 61)
  call bounces(2100)
  call pairs(1)
  call pairs(45)
  call choices(700, .true.)
  call choices(700, .false.)
  print '(a)', 'ok'
contains
  subroutine transpositions(rows, columns)
    integer :: rows, columns, i, j, k
    integer :: u(rows, columns), v(columns, rows), both(columns, rows, 2), planes(rows, columns, 2)
    complex(8) :: z(rows, columns), w(columns, rows)
    u = reshape([(i, i=1, size(u))], shape(u)); z = cmplx(u, -u, 8); v = 0
    !$omp target teams distribute parallel do collapse(2) map(from: w)
    do j = 1, columns
      do i = 1, rows
        w(j, i) = z(i, j)
      end do
    end do
    if (any(w /= transpose(z))) stop 1

    ! Two tiles of one array, and a loop that runs backwards.
    !$omp target teams distribute parallel do collapse(2)
    do j = columns, 1, -1
      do i = 2, rows
        v(j, i) = u(i, j) + 2*u(i - 1, j)
        both(j, i, 1) = 0
      end do
    end do
    if (any(v(:, 2:) /= transpose(3*u(2:, :) - 2)) .or. any(v(:, 1) /= 0)) stop 2

    ! A tile of a nest with a third loop.
    planes(:, :, 1) = u; planes(:, :, 2) = -u
    !$omp target teams distribute parallel do collapse(3) map(from: both)
    do k = 1, 2
      do j = 1, columns
        do i = 1, rows
          both(j, i, k) = planes(i, j, k)
        end do
      end do
    end do
    if (any(both(:, :, 1) /= transpose(u)) .or. any(both(:, :, 2) /= -transpose(u))) stop 3
  end subroutine

  subroutine bounces(n)
    integer :: n, i, k, sums(n), place(n)
    type(particle) :: old(n), new(n)
    old = [(particle(i, mod(i, 3) - 1, 1, 2), i=1, n)]; place = [(i, i=1, n)]
    !$omp target teams distribute parallel do map(from: new, sums)
    do i = 1, n
      new(i) = old(i)
      if (new(i)%y < 0) new(i)%v = -new(i)%v
      ! The element changes under another name in between.
      sums(i) = 1
      do k = 1, mod(i, 4)
        sums(place(i)) = 2*sums(place(i))
        sums(i) = sums(i) + 1
      end do
    end do
    if (any(new%x /= old%x) .or. any(new%v /= merge(-2, 2, old%y < 0))) stop 4
    if (any(sums /= [(2**(mod(i, 4) + 1) - 1, i=1, n)])) stop 5
  end subroutine

  !> `beyond` puts an array out of reach, where no iteration reads it.
  subroutine pairs(n)
    integer :: n, i, j, x(2, n), forces(n), near(n), changing(2, n), beyond
    x(1, :) = [(i, i=1, n)]; x(2, :) = 3; changing = 0
    beyond = merge(1000000, 0, n == 1)
    !$omp target teams distribute parallel do map(from: forces, near)
    do i = 1, n
      forces(i) = 0; near(i) = 0
      do j = 1, n
        if (j == i) cycle
        forces(i) = forces(i) + x(1, j) - x(1, i + beyond)*x(2, i + beyond)
      end do
      do j = 1, n
        if (x(1, j) > 40) near(i) = near(i) + x(1, i + beyond) + x(2, i + beyond)
      end do
      do j = 1, n
        if (mod(x(1, j), 2) == 0) changing(x(2, j) - 2, i) = changing(1, i) + changing(2, i) + 1
      end do
    end do
    if (any(forces /= [(n*(n + 1)/2 - i - 3*i*(n - 1), i=1, n)])) stop 6
    if (any(near /= [(max(n - 40, 0)*(i + 3), i=1, n)]) .or. any(changing(1, :) /= n/2)) stop 7
  end subroutine

  subroutine choices(n, first)
    integer :: n, i, a(n), b(n), c(n)
    logical :: first
    b = [(i, i=1, n)]; c = 7
    !$omp target teams distribute parallel do map(from: a)
    do i = 1, n
      a(i) = merge(3*b(i), 700/c(i), first)
    end do
    if (any(a /= merge(3*b, 100, first))) stop 8
  end subroutine
end program
