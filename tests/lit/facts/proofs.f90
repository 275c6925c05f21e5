! Loops that one thread runs in order. Those that are proved independent get lanes, and each of the
! others differs from one of them by just what makes its order show. Unoptimised code is the reference.
!
! RUN: env OMP_NUM_THREADS=1 ompjit run %s -O0 > %t.serial
! RUN: env OMP_NUM_THREADS=1 ompjit run %s | diff - %t.serial
! RUN: env OMP_NUM_THREADS=1 ompjit explain %s | FileCheck %s
module cases
  implicit none
  integer, parameter :: n = 20000, levels = 40
  type field
    integer, pointer :: now(:), next(:)
  end type
contains
  !> Independent, unless the columns overlap.
  subroutine columns(a, rows, stride)
    integer :: a(*), rows, stride, i, k
    ! CHECK: proofs.f90:[[#@LINE+2]]:{{.*}} no iteration depends on another if a check of its addresses passes
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} SIMD lanes, as its iterations are proved independent
    !$omp parallel do
    do i = 1, n
      do k = 1, rows
        a(i + k*stride) = iand(3*a(i + (k - 1)*stride) + a(i + k*stride), 1023)
      end do
    end do
  end subroutine

  subroutine diagonals(a, rows)
    integer :: a(0:, 0:), rows, i, k
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} no SIMD lanes: one iteration may touch the element of 'a'
    !$omp parallel do
    do i = 1, n
      do k = 1, rows
        a(i, k) = iand(3*a(i - 1, k + 1) + a(i, k - 1), 1023)
      end do
    end do
  end subroutine

  !> Fills its private array before it reads any of it.
  subroutine scratch(a)
    integer :: a(n, levels), w(levels), i, k
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} proved independent, each with a copy of 'w'
    !$omp parallel do private(w)
    do i = 1, n
      w(1) = i
      do k = 2, levels
        w(k) = iand(w(k - 1)*5 + a(i, k), 1023)
      end do
      a(i, 1) = w(1 + mod(a(i, 2), levels))
    end do
  end subroutine

  !> Only some iterations write the element that lies between the two loops' ranges.
  subroutine leftover(a)
    integer :: a(n, levels), w(0:levels), i, k
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} no SIMD lanes: {{.*}} 'w'
    !$omp parallel do private(w)
    do i = 1, n
      if (mod(i, 5) == 1) w(0) = i
      w(1) = i
      do k = 2, levels
        w(k) = iand(w(k - 1)*5 + a(i, k), 1023)
      end do
      a(i, 1) = w(mod(a(i, 2), 3))
    end do
  end subroutine

  !> How much of the private array is filled depends on the data.
  subroutine ragged(a)
    integer :: a(n, levels), w(levels), i, k
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} no SIMD lanes: {{.*}} 'w'
    !$omp parallel do private(w)
    do i = 1, n
      w(1) = i
      do k = 2, merge(levels, 2 + mod(a(i, 3), 30), i == 1)
        w(k) = iand(w(k - 1)*5 + a(i, k), 1023)
      end do
      a(i, 1) = w(1 + mod(a(i, 2), levels))
    end do
  end subroutine

  !> Each column fills and reads as many levels as it has.
  subroutine depths(a)
    integer :: a(n, levels), w(levels), i, k, depth
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} no iteration depends on another
    !$omp parallel do private(w, depth)
    do i = 1, n
      depth = 30 + mod(a(i, 1), 8)
      w(1) = i
      do k = 2, depth
        w(k) = iand(w(k - 1)*5 + a(i, k), 1023)
      end do
      do k = depth - 1, 1, -1
        a(i, k) = iand(3*a(i, k + 1) + w(k), 1023)
      end do
    end do
  end subroutine

  !> It reads one level more than it has filled.
  subroutine one_too_deep(a)
    integer :: a(n, levels), w(levels), i, k, depth
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} no SIMD lanes: {{.*}} 'w'
    !$omp parallel do private(w, depth)
    do i = 1, n
      depth = merge(levels - 1, 30 + mod(a(i, 1), 8), i == 1)
      w(1) = i
      do k = 2, depth
        w(k) = iand(w(k - 1)*5 + a(i, k), 1023)
      end do
      if (i == 1) cycle
      do k = depth, 1, -1
        a(i, k) = iand(3*a(i, k + 1) + w(k + 1), 1023)
      end do
    end do
  end subroutine

  !> The last iteration to store an element wins.
  subroutine scatter(a, b)
    integer :: a(0:15), b(n), i
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} no iteration depends on another
    !$omp parallel do
    do i = 1, n
      if (b(i) > 100) a(iand(b(i), 15)) = nint(1000*exp(sin(real(i, 8))))
    end do
  end subroutine

  subroutine two_scatters(a, b)
    integer :: a(0:15), b(n), i
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} no SIMD lanes: two iterations may store to the same element
    !$omp parallel do
    do i = 1, n
      a(iand(b(i), 15)) = nint(1000*exp(sin(real(i, 8))))
      a(iand(b(i)/16, 15)) = i
    end do
  end subroutine

  !> Each order of these additions rounds differently.
  subroutine two_sums(sums, b)
    real :: sums(0:3)
    integer :: b(n), i
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} no SIMD lanes: two iterations may store to the same element
    !$omp parallel do
    do i = 1, n
      !$omp atomic
      sums(iand(b(i), 3)) = sums(iand(b(i), 3)) + exp(sin(real(i)))
      !$omp atomic
      sums(iand(b(i)/4, 3)) = sums(iand(b(i)/4, 3)) + 1.0/i
    end do
  end subroutine

  subroutine two_prints(b)
    integer :: b(n), i
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} no SIMD lanes: its output must stay in order
    !$omp parallel do
    do i = 1, n
      if (mod(b(i) + i, 5000) < 2) print *, 'before', i
      b(i) = nint(1000*exp(sin(real(b(i), 8))))
      if (mod(b(i), 3) + i < 9) print *, 'after', i
    end do
  end subroutine

  !> The launch sees where the pointers lead.
  subroutine pointers(tile)
    type(field) :: tile
    integer :: i
    if (size(tile%now) < n .or. size(tile%next) < n) return
    ! CHECK: proofs.f90:[[#@LINE+1]]:{{.*}} SIMD lanes, as its iterations are proved independent
    !$omp parallel do
    do i = 1, n
      tile%next(i) = iand(3*tile%now(i) + 1, 1023)
    end do
  end subroutine

  !> It cannot see where these lie, so the kernel checks.
  subroutine targets(next, now)
    integer, target :: next(*), now(*)
    integer :: i
    !$omp parallel do
    do i = 1, n
      if (now(i) >= 0) next(i) = iand(3*now(i) + 1, 1023)
    end do
  end subroutine

  !> A second name for part of an argument.
  subroutine associated_section(a, shift)
    integer :: a(2*n), shift, i
    associate (earlier => a(1:2*n:shift))
      !$omp parallel do
      do i = 1, n
        a(i + 1) = iand(3*earlier(i) + 1, 1023)
      end do
    end associate
  end subroutine
end module

program proofs
  use cases
  implicit none
  integer, target, save :: a(0:n, 0:levels + 1), line(3*n)
  real :: sums(0:3) = 0
  type(field) :: tile
  integer :: i, k

  do i = 0, n
    a(i, :) = [(mod(i*37 + i/11 + 13*k*k, 1024), k=0, levels + 1)]
  end do
  do i = 1, size(line)
    line(i) = mod(mod(i, 30011)**2/7, 901)
  end do
  do k = n + 1, n - 1, -1
    call columns(a, 5, k); call show()
  end do
  call columns(a, 5, 3); call show()
  call diagonals(a, 5); call show()
  call scratch(a); call show()
  call leftover(a); call show()
  call ragged(a); call show()
  call depths(a); call show()
  call one_too_deep(a); call show()
  call scatter(a, line); call show()
  call two_scatters(a, line); call show()
  call two_sums(sums, line); print '(4z9)', sums
  call two_prints(line); call show()
  do k = 0, 2
    tile = field(line(:n), line(2*n + 1:))
    if (k == 1) tile%next => line(2:)
    call pointers(tile); call show()
    call targets(tile%next, line); call show()
  end do
  call associated_section(line, 1); call show()
contains
  subroutine show()
    integer(8) :: digest
    digest = 0
    do i = 0, n
      digest = mod(31*digest + sum(a(i, :)) + line(i + 1) + line(3*n - i), 1000003_8)
    end do
    print *, digest
  end subroutine
end program
