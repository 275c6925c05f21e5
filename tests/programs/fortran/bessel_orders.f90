! Bessel functions of any order, on both sides of their turning point, against the host's.
program bessel_orders
  implicit none
  integer :: orders(7) = [0, 1, 2, 3, 10, 31, 100]
  real(8) :: points(8) = [1d-9, 0.3d0, 1d0, 2.404825557695773d0, 9.99d0, 30d0, 99.5d0, 400d0]
  real(8), dimension(size(points), size(orders)) :: j, mirrored, y
  real :: single(size(points), size(orders), 2)
  real(8) :: x, expected, slack
  integer :: p, o, n

  !$omp target teams distribute parallel do collapse(2) map(from: j, mirrored, y, single)
  do o = 1, size(orders)
    do p = 1, size(points)
      j(p, o) = bessel_jn(orders(o), points(p))
      mirrored(p, o) = bessel_jn(orders(o), -points(p))
      y(p, o) = bessel_yn(orders(o), points(p))
      single(p, o, 1) = bessel_jn(orders(o), real(points(p)))
      single(p, o, 2) = bessel_yn(min(orders(o), 3), real(points(p)))
    end do
  end do

  do o = 1, size(orders)
    do p = 1, size(points)
      n = orders(o); x = points(p)
      ! Where they oscillate, only the absolute error is small: 5e-12 in NVIDIA's library.
      slack = merge(1, 0, x > n)
      expected = bessel_jn(n, x)
      if (.not. abs(j(p, o) - expected) <= 1d-10*(abs(expected) + slack)) error stop 'jn'
      if (mirrored(p, o) /= (-1)**n*j(p, o)) error stop 'jn of a negative number'
      expected = bessel_yn(n, x)
      if (expected < -huge(x)) then
        if (y(p, o) /= expected) error stop 'yn where it overflows'
      else if (.not. abs(y(p, o) - expected) <= 1d-10*(abs(expected) + slack)) then
        error stop 'yn'
      end if
      x = real(x)
      expected = bessel_jn(n, x)
      if (.not. abs(single(p, o, 1) - expected) <= 1e-5*(abs(expected) + slack) + tiny(1.)) &
        error stop 'jnf'
      expected = bessel_yn(min(n, 3), x)
      if (.not. abs(single(p, o, 2) - expected) <= 1e-5*(abs(expected) + 1)) error stop 'ynf'
    end do
  end do
end program
