! Loops that a GPU runs in another order, in tiles, or several iterations at a time. The sizes leave
! ragged edges, and are on both sides of those at which `sim`, or a GPU of one compute unit, changes
! from one form to the next.
program grid_forms
  implicit none
  integer, parameter :: lengths(*) = [1, 255, 513, 1024, 2047, 5003]
  integer, parameter :: shapes(2, 6) = reshape([3, 3, 2, 400, 20, 17, 37, 45, 70, 51, 91, 61], [2, 6])
  integer :: k

  do k = 1, size(lengths)
    call streams(lengths(k))
    call histograms(lengths(k))
  end do
  do k = 1, size(shapes, 2)
    call squares(shapes(1, k), shapes(2, k))
  end do
  call cube(9, 13, 11)
  call dependent(700)
contains
  subroutine streams(n)
    integer :: n, i, a(n), b(n), c(n), place(n), total
    a = [(i, i=1, n)]; b = 3*a; place = a(n:1:-1); total = 0
    ! The last loads must see the iteration's own stores, of which one has an address from memory.
    !$omp target teams distribute parallel do map(from:c)
    do i = 1, n
      a(i) = a(i) + b(place(i))
      c(place(i)) = a(i)
      b(place(i)) = c(n + 1 - i) + i
    end do
    if (any(a /= [(3*n + 3 - 2*i, i=1, n)]) .or. any(c /= a(n:1:-1))) stop 1
    if (any(b(n:1:-1) /= [(3*n + 3 - i, i=1, n)])) stop 2

    !$omp target teams distribute parallel do reduction(+:total)
    do i = n, 1, -1
      total = total + place(i)
    end do
    if (total /= n*(n + 1)/2) stop 3

    ! This accumulates in mapped memory, so its load may not move.
    total = 0
    !$omp target map(tofrom:total)
    !$omp simd reduction(+:total)
    do i = 1, n
      total = total + place(i)
    end do
    !$omp end target
    if (total /= n*(n + 1)/2) stop 4
  end subroutine

  subroutine histograms(n)
    integer :: n, i, bin(n), few(7), many(3000), expected(3000)
    real(8) :: weights(3000)
    bin = [(1 + mod(i*i, 2999), i=1, n)]; few = 1; many = 0; expected = 0; weights = 0
    do i = 1, n
      expected(bin(i)) = expected(bin(i)) + 1
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      !$omp atomic update
      few(1 + mod(i, 7)) = few(1 + mod(i, 7)) + 1
    end do
    !$omp target teams distribute parallel do
    do i = 1, n
      !$omp atomic update
      weights(bin(i)) = weights(bin(i)) + 0.5d0
      !$omp atomic update
      many(bin(i)) = many(bin(i)) + 1
    end do
    if (sum(few) /= n + 7 .or. few(1) /= 1 + n/7) stop 5
    if (any(many /= expected) .or. any(2*weights /= expected)) stop 6
  end subroutine

  subroutine squares(m, n)
    integer :: m, n, i, j, k, u(0:m + 1, 0:n + 1), v(m, n), w(n, m), total
    u = reshape([(mod(i*i, 101), i=1, size(u))], shape(u)); v = 1; total = 0
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, m
        v(i, j) = v(i, j) + u(i - 1, j) + u(i, j + 1)
      end do
    end do
    if (any(v /= 1 + u(0:m - 1, 1:n) + u(1:m, 2:))) stop 7

    !$omp target teams distribute parallel do collapse(2) map(from:w)
    do i = m, 1, -1
      do j = 1, n
        w(j, i) = v(i, j)
      end do
    end do
    if (any(w /= transpose(v))) stop 8

    !$omp target teams distribute parallel do collapse(2)
    do i = 1, m
      do j = 1, n
        do k = 1, n
          v(i, j) = v(i, j) + u(i, k)*u(1, j)
        end do
      end do
    end do
    if (any(v /= transpose(w) + spread(sum(u(1:m, 1:n), 2), 2, n)*spread(u(1, 1:n), 1, m))) stop 9

    !$omp target teams distribute parallel do collapse(2) reduction(+:total)
    do i = 1, m
      do j = 1, n
        total = total + i*u(i, j)
      end do
    end do
    if (total /= sum(sum(u(1:m, 1:n), 2)*[(i, i=1, m)])) stop 10
  end subroutine

  subroutine cube(l, m, n)
    integer :: l, m, n, i, j, k, u(l + 1, m + 1, n), v(l, m, n)
    u = reshape([(mod(i*i, 103), i=1, size(u))], shape(u)); v = 1
    !$omp target teams distribute parallel do collapse(3)
    do j = 1, m
      do i = 1, l
        do k = 1, n
          v(i, j, k) = v(i, j, k) + u(i + 1, j, k) - u(i, j + 1, k)
        end do
      end do
    end do
    if (any(v /= 1 + u(2:, :m, :) - u(:l, 2:, :))) stop 11
  end subroutine

  !> One thread keeps the order of the source, so each iteration may read what the last one wrote.
  subroutine dependent(n)
    integer :: n, i, a(0:n)
    a = 1
    !$omp target parallel do num_threads(1)
    do i = 1, n
      a(i) = a(i) + a(i - 1)
    end do
    if (a(n) /= n + 1) stop 12
  end subroutine
end program
