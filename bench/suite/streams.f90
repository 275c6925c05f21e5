! The five STREAM kernels, and other loops over lines.
module streams_kernels
  implicit none
contains
  subroutine copy(a, b)
    real(8) :: a(:), b(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      a(i) = b(i)
    end do
  end subroutine

  subroutine mul(a, b, s)
    real(8) :: a(:), b(:), s
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      a(i) = s*b(i)
    end do
  end subroutine

  subroutine add(a, b, c)
    real(8) :: a(:), b(:), c(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      a(i) = b(i) + c(i)
    end do
  end subroutine

  subroutine triad(a, b, c, s)
    real(8) :: a(:), b(:), c(:), s
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      a(i) = b(i) + s*c(i)
    end do
  end subroutine

  subroutine dot(b, c, total)
    real(8) :: b(:), c(:), total
    integer :: i
    total = 0
    !$omp target teams distribute parallel do reduction(+:total) map(tofrom:total)
    do i = 1, size(b)
      total = total + b(i)*c(i)
    end do
  end subroutine

  subroutine min_max(b, low, high)
    real(8) :: b(:), low, high
    integer :: i
    low = huge(low); high = -huge(high)
    !$omp target teams distribute parallel do reduction(min:low) reduction(max:high) map(tofrom:low, high)
    do i = 1, size(b)
      low = min(low, b(i))
      high = max(high, b(i))
    end do
  end subroutine

  subroutine array_reduction(b, moments)
    real(8) :: b(:), moments(4)
    integer :: i, k
    moments = 0
    !$omp target teams distribute parallel do reduction(+:moments) map(tofrom:moments)
    do i = 1, size(b)
      do k = 1, 4
        moments(k) = moments(k) + b(i)**k
      end do
    end do
  end subroutine

  subroutine histogram(b, counts)
    real(8) :: b(:)
    integer :: counts(256), i, bin
    counts = 0
    !$omp target teams distribute parallel do private(bin) map(tofrom:counts)
    do i = 1, size(b)
      bin = 1 + int(b(i)*256)
      !$omp atomic update
      counts(bin) = counts(bin) + 1
    end do
  end subroutine

  subroutine limiter(a, b, c)
    real(8) :: a(:), b(:), c(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      if (b(i) < 0.25d0) then
        a(i) = 0
      else if (b(i) < c(i)) then
        a(i) = 2*b(i)*c(i)/(b(i) + c(i))
      else
        a(i) = sqrt(b(i) - c(i))
      end if
    end do
  end subroutine

  subroutine black_scholes(a, b, c)
    real(8) :: a(:), b(:), c(:), spot, years, spread, d1
    real(8), parameter :: rate = 0.02d0, volatility = 0.3d0, strike = 100
    integer :: i
    !$omp target teams distribute parallel do private(spot, years, spread, d1)
    do i = 1, size(a)
      spot = 50 + 100*b(i); years = 0.25d0 + c(i)
      spread = volatility*sqrt(years)
      d1 = (log(spot/strike) + (rate + volatility**2/2)*years)/spread
      a(i) = (spot*(1 + erf(d1/sqrt(2d0))) &
              - strike*exp(-rate*years)*(1 + erf((d1 - spread)/sqrt(2d0))))/2
    end do
  end subroutine

  subroutine box_muller(a, b, c)
    real(8) :: a(:), b(:), c(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(a)
      a(i) = sqrt(-2*log(b(i)))*cos(6.283185307179586d0*c(i))
    end do
  end subroutine

  !> Two hundred launches, each too short to hide its own cost.
  subroutine time_steps(a, b, c)
    real(8) :: a(:), b(:), c(:)
    integer :: i, step
    do step = 1, 100
      !$omp target teams distribute parallel do
      do i = 2, size(a) - 1
        a(i) = merge(c(i), b(i) + 0.25d0*(b(i - 1) - 2*b(i) + b(i + 1)), step == 1)
      end do
      !$omp target teams distribute parallel do
      do i = 1, size(a)
        b(i) = a(i)
      end do
    end do
  end subroutine
end module

program streams
  use harness
  use streams_kernels
  implicit none
  call start()
  if (wanted('copy')) call time_copy()
  if (wanted('mul')) call time_mul()
  if (wanted('add')) call time_add()
  if (wanted('triad')) call time_triad()
  if (wanted('dot')) call time_dot()
  if (wanted('min_max')) call time_min_max()
  if (wanted('array_reduction')) call time_array_reduction()
  if (wanted('histogram')) call time_histogram()
  if (wanted('limiter')) call time_limiter()
  if (wanted('black_scholes')) call time_black_scholes()
  if (wanted('box_muller')) call time_box_muller()
  if (wanted('time_steps')) call time_time_steps()
contains
  subroutine time_copy()
    real(8), allocatable :: a(:), b(:)
    allocate (a(elements), source=0d0)
    b = noise(elements, 1)
    !$omp target data map(to:b) map(from:a)
    do while (timing())
      call copy(a, b)
    end do
    !$omp end target data
    call report(digest(a, elements), 16d0*elements, 0d0*elements)
  end subroutine

  subroutine time_mul()
    real(8), allocatable :: a(:), b(:)
    allocate (a(elements), source=0d0)
    b = noise(elements, 1)
    !$omp target data map(to:b) map(from:a)
    do while (timing())
      call mul(a, b, 3d0)
    end do
    !$omp end target data
    call report(digest(a, elements), 16d0*elements, 1d0*elements)
  end subroutine

  subroutine time_add()
    real(8), allocatable :: a(:), b(:), c(:)
    allocate (a(elements), source=0d0)
    b = noise(elements, 1); c = noise(elements, 2)
    !$omp target data map(to:b, c) map(from:a)
    do while (timing())
      call add(a, b, c)
    end do
    !$omp end target data
    call report(digest(a, elements), 24d0*elements, 1d0*elements)
  end subroutine

  subroutine time_triad()
    real(8), allocatable :: a(:), b(:), c(:)
    allocate (a(elements), source=0d0)
    b = noise(elements, 1); c = noise(elements, 2)
    !$omp target data map(to:b, c) map(from:a)
    do while (timing())
      call triad(a, b, c, 3d0)
    end do
    !$omp end target data
    call report(digest(a, elements), 24d0*elements, 2d0*elements)
  end subroutine

  subroutine time_dot()
    real(8), allocatable :: b(:), c(:)
    real(8) :: total
    b = noise(elements, 1); c = noise(elements, 2)
    !$omp target data map(to:b, c)
    do while (timing())
      call dot(b, c, total)
    end do
    !$omp end target data
    call report(total, 16d0*elements, 2d0*elements)
  end subroutine

  subroutine time_min_max()
    real(8), allocatable :: b(:)
    real(8) :: low, high
    b = noise(elements, 1)
    !$omp target data map(to:b)
    do while (timing())
      call min_max(b, low, high)
    end do
    !$omp end target data
    call report(high + 1000*low, 8d0*elements, 2d0*elements)
  end subroutine

  subroutine time_array_reduction()
    real(8), allocatable :: b(:)
    real(8) :: moments(4)
    b = noise(elements, 1)
    !$omp target data map(to:b)
    do while (timing())
      call array_reduction(b, moments)
    end do
    !$omp end target data
    call report(digest(moments, 4), 8d0*elements, 7d0*elements)
  end subroutine

  subroutine time_histogram()
    real(8), allocatable :: b(:)
    integer :: counts(256)
    b = noise(elements, 1)
    !$omp target data map(to:b)
    do while (timing())
      call histogram(b, counts)
    end do
    !$omp end target data
    call report(digest(real(counts, 8), 256), 8d0*elements, 1d0*elements)
  end subroutine

  subroutine time_limiter()
    real(8), allocatable :: a(:), b(:), c(:)
    allocate (a(elements), source=0d0)
    b = noise(elements, 1); c = noise(elements, 2)
    !$omp target data map(to:b, c) map(from:a)
    do while (timing())
      call limiter(a, b, c)
    end do
    !$omp end target data
    call report(digest(a, elements), 24d0*elements, 3d0*elements)
  end subroutine

  subroutine time_black_scholes()
    real(8), allocatable :: a(:), b(:), c(:)
    allocate (a(elements), source=0d0)
    b = noise(elements, 1); c = noise(elements, 2)
    !$omp target data map(to:b, c) map(from:a)
    do while (timing())
      call black_scholes(a, b, c)
    end do
    !$omp end target data
    call report(digest(a, elements), 24d0*elements, 20d0*elements)
  end subroutine

  subroutine time_box_muller()
    real(8), allocatable :: a(:), b(:), c(:)
    allocate (a(elements), source=0d0)
    b = noise(elements, 1); c = noise(elements, 2)
    !$omp target data map(to:b, c) map(from:a)
    do while (timing())
      call box_muller(a, b, c)
    end do
    !$omp end target data
    call report(digest(a, elements), 24d0*elements, 6d0*elements)
  end subroutine

  subroutine time_time_steps()
    real(8), allocatable :: a(:), b(:), c(:)
    c = noise(min(elements, 4000), 1); a = 0*c; b = a
    !$omp target data map(to:b, c) map(tofrom:a)
    do while (timing())
      call time_steps(a, b, c)
    end do
    !$omp end target data
    call report(digest(a, size(a)), 3200d0*size(a), 500d0*size(a))
  end subroutine
end program
