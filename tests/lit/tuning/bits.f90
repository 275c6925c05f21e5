! Every tuning gives the same bits. Each must have a bearing on some kernel, or it proves nothing.
!
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: env OMP_NUM_THREADS=2 bash %S/Inputs/compare cpu %s quick=1 loop=0 loop=1 loop=2 reorder=0 \
! RUN:   lanes=2 lanes=8 lanes=64 rows=1 rows=6 tile=0 tile=16 streams=0 streams=1 shares=16 \
! RUN:   loop=2,lanes=4
! RUN: env LD_LIBRARY_PATH=%mocks OMPJIT_MOCK_UNITS=1 OMPJIT_MOCK_RACES=1 \
! RUN:   bash %S/Inputs/compare hip %s threads=64,batch=2 batch=1,tile=0 tile=64,threads=128
program bits
  use omp_lib
  integer, parameter :: n = 93, m = 186
  real(8) :: a(m, n), b(n, m), c(m, m), d(m, n), total, sums(n)
  real(4) :: rough
  integer :: teams(m*m)
  a = reshape([(sin(real(i, 8)), i=1, m*n)], [m, n])
  b = reshape([(1/real(i, 8), i=1, m*n)], [n, m])
  inner = merge(n, 3, omp_get_num_devices() == 0)

  !$omp target teams distribute parallel do collapse(2) private(total)
  do j = 1, m
    do i = 1, m
      total = 0
      do k = 1, inner
        total = total + a(i, k)*b(k, j)
      end do
      c(i, j) = total
    end do
  end do
  call show(c, m*m)

  !$omp target teams distribute parallel do collapse(2)
  do i = 1, m
    do j = 1, n
      d(i, j) = exp(a(i, j))/(3 + a(i, j)) + a(i, j)*a(max(i - 1, 1), j)
    end do
  end do
  call show(d, m*n)

  call scaled(c, a, m*n)
  call show(c, m*n)

  !$omp target teams distribute parallel do
  do j = 1, n
    sums(j) = 0
    do i = 1, m
      sums(j) = 0.99d0*sums(j) + a(i, j)
    end do
  end do
  call show(sums, n)

  total = 0
  rough = 0
  !$omp target teams distribute parallel do collapse(2) reduction(+:total, rough)
  do j = 1, n
    do i = 1, m
      total = total + a(i, j)*d(i, j)
      if (a(i, j) > 0) rough = rough + real(d(i, j))
    end do
  end do
  call show([total, real(rough, 8)], 2)

  ! This one can see its grid, which must therefore stay.
  !$omp target teams distribute parallel do
  do i = 1, m*m
    teams(i) = omp_get_num_teams() + omp_get_num_threads()
  end do
  print *, teams(1)
contains
  subroutine scaled(to, from, count)
    integer :: count, i
    real(8) :: to(count), from(count)
    !$omp target teams distribute parallel do
    do i = 1, count
      to(i) = 0.1d0*from(i) + 1
    end do
  end subroutine

  subroutine show(values, count)
    integer :: count, i
    real(8) :: values(count)
    integer(8) :: hash
    hash = 0
    do i = 1, count
      hash = ieor(ishftc(hash, 5), transfer(values(i), hash))
    end do
    print '(z16)', hash
  end subroutine
end program
