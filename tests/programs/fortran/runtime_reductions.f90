! The reducing intrinsics give the same on the device as on the host, with DIM, MASK and BACK, on
! sections, and on arrays without elements.
module reductions
  implicit none
contains
  subroutine put(out, n, values)
    !$omp declare target
    real(8) :: out(:)
    integer :: n
    real(8), intent(in) :: values(:)
    out(n + 1:n + size(values)) = values
    n = n + size(values)
  end subroutine

  subroutine compute(a, k, z, dim, out, n)
    !$omp declare target
    real(8), intent(in) :: a(:, :, :)
    integer, intent(in) :: k(:, :), dim
    complex(8), intent(in) :: z(:, :)
    real(8) :: out(:)
    integer :: n

    n = 0
    call put(out, n, [sum(a), sum(a, mask=a > 0), product(a(1, :, 1)), maxval(a), minval(a, a > 1)])
    call put(out, n, [sum(a(:, 3:2, :)), maxval(a(:, 3:2, :)), minval(a, .false.), norm2(a)])
    call put(out, n, pack(sum(a, dim), .true.))
    call put(out, n, pack(maxval(a(::2, :, :), dim, a(::2, :, :) < 2), .true.))
    call put(out, n, pack(minval(a, dim + 1) + product(a, dim + 1) + norm2(a, dim + 1), .true.))
    call put(out, n, real([maxloc(a), minloc(a, back=.true.), maxloc(a, a > 100)], 8))
    call put(out, n, real([maxloc(k, dim), minloc(k, dim, k > 2, back=.true.)], 8))
    call put(out, n, real([findloc(k, 3), findloc(k, 3d0, back=.true.), findloc(k, 5, dim)], 8))
    call put(out, n, real([findloc(k > 4, .true.), findloc(a, 77)], 8))
    call put(out, n, real([sum(k), product(k(:, 1)), maxval(k, k < 0), minval(k), sum(k, dim)], 8))
    call put(out, n, real([iall(k(:, 2)), iany(k), iparity(k), iany(k, dim), iall(k, dim)], 8))
    call put(out, n, real([sum(int(k, 1)), maxval(int(k, 1), dim), minval(int(k, 1), k > 9)], 8))
    call put(out, n, real([count(k > 2), count(k > 2, dim)], 8))
    call put(out, n, merge(1d0, 0d0, [any(k > 6), all(k >= 0), parity(k > 1), any(k > 5, dim), &
                                      all(k > 0, dim), parity(k > 1, dim)]))
    call put(out, n, [real(sum(z)), aimag(product(z)), real(sum(z, dim)), aimag(product(z, dim))])
    call put(out, n, [dot_product(a(1, :, 1), a(2, :, 2)), dot_product(a(:, 1, 1), k(:, 1))])
    call put(out, n, [aimag(dot_product(z(:, 1), z(:, 2))), real(dot_product(k(1, :), k(2, :)), 8)])
    call put(out, n, pack(matmul(a(:, :, 1), a(1:3, :, 2)), .true.))
    call put(out, n, pack(matmul(transpose(k), a(:, :, 1)), .true.))
    call put(out, n, [matmul(a(:, 1, 1), a(:, :, 2)), matmul(a(:, :, 2), a(1, :, 1))])
    call put(out, n, pack(aimag(matmul(z, z)), .true.))
    call put(out, n, merge(1d0, 0d0, pack(matmul(k > 4, transpose(k) > 4), .true.)))
  end subroutine
end module

program runtime_reductions
  use reductions
  implicit none
  real(8) :: a(4, 3, 2), want(400), got(400)
  complex(8) :: z(2, 2)
  integer :: k(4, 3), i, dim, wanted, given

  a = reshape([(mod(7 * i, 11) * 0.5d0 - 2, i = 1, 24)], shape(a))
  k = reshape([(mod(5 * i, 7), i = 1, 12)], shape(k))
  z = reshape([(cmplx(i, 3 - 2 * i, 8), i = 1, 4)], shape(z))
  do dim = 1, 2
    call compute(a, k, z, dim, want, wanted)
    !$omp target map(to: a, k, z) map(from: got, given)
    call compute(a, k, z, dim, got, given)
    !$omp end target
    if (given /= wanted) stop 1
    do i = 1, wanted
      if (abs(got(i) - want(i)) <= 1d-14 * abs(want(i))) cycle
      print *, 'value', i, 'is', got(i), 'and not', want(i)
      stop 2
    end do
  end do
end program
