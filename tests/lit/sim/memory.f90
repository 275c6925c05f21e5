! Each kind of illegal access is reported at its line, with the variable where there is one.
! RUN: not ompjit run %s --device sim -fcheck=no-bounds -DPAST 2>&1 | FileCheck %s --check-prefix=PAST
! RUN: not ompjit run %s --device sim -fcheck=no-bounds -DBEFORE 2>&1 | FileCheck %s --check-prefix=BEFORE
! RUN: not ompjit run %s --device sim -DHOST 2>&1 | FileCheck %s --check-prefix=HOST
! RUN: not ompjit run %s --device sim -DFREED 2>&1 | FileCheck %s --check-prefix=FREED
! RUN: not ompjit run %s --device sim -DUNWRITTEN 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
! RUN: not ompjit run %s --device sim -DCOPIED 2>&1 | FileCheck %s --check-prefix=COPIED
! RUN: not ompjit run %s --device sim -fcheck=no-bounds -DPRIVATE 2>&1 | FileCheck %s --check-prefix=PRIVATE
! RUN: not ompjit run %s --device sim -DOVERFLOW 2>&1 | FileCheck %s --check-prefix=OVERFLOW
! RUN: not ompjit run %s --device sim -fcheck=no-bounds -DHEAP 2>&1 | FileCheck %s --check-prefix=HEAP
! RUN: not ompjit run %s --device sim -fcheck=no-bounds -DDANGLING 2>&1 | FileCheck %s --check-prefix=DANGLING
! RUN: ompjit run %s --device sim -DHARMLESS | FileCheck %s --check-prefix=HARMLESS
program memory
  use iso_c_binding
  implicit none
  integer, target :: flux(100), other(100)
  integer :: i, n, window(8)
  type(c_ptr) :: stale

  flux = 1
  n = 51
#if defined(PAST)
  !$omp target teams distribute parallel do map(flux(1:50))
  do i = 1, n
    ! PAST: memory.f90:[[@LINE+3]]:{{[0-9]+}}: error: write of 4 bytes past the end of the mapped section of 'flux{{.*}}'
    ! PAST: note: the access is at offset 200 of 200 bytes
    ! PAST: note: in thread {{[0-9]+}} of
    flux(i) = i
  end do
#elif defined(BEFORE)
  !$omp target map(flux(52:60))
  ! BEFORE: memory.f90:[[@LINE+1]]:{{[0-9]+}}: error: read of 4 bytes before the start of the mapped section of 'flux
  flux(52) = flux(n) + 1
  !$omp end target
#elif defined(HOST)
  call through(transfer(c_loc(other), 0_8))
#elif defined(FREED)
  !$omp target data map(flux) use_device_addr(flux)
  stale = c_loc(flux)
  !$omp end target data
  call through(transfer(stale, 0_8))
#elif defined(UNWRITTEN)
  !$omp target teams distribute parallel do map(from: flux)
  do i = 1, 100
    if (i /= n) flux(i) = 0
    ! UNWRITTEN: memory.f90:[[@LINE+1]]:{{[0-9]+}}: error: read of device memory that nothing wrote, at offset 200 of 'flux'
    flux(i) = flux(i) + 1
  end do
#elif defined(COPIED)
  !$omp target data map(alloc: flux, other)
  !$omp target
  other = flux
  !$omp end target
  !$omp target map(n)
  ! COPIED: memory.f90:[[@LINE+2]]:{{[0-9]+}}: error: read of device memory that nothing wrote, in 'flux'
  ! COPIED: note: the value was copied from there at {{.*}}memory.f90:[[@LINE-4]]:{{[0-9]+}}, and is now at offset 8 of 'other'
  if (other(3) > 0) n = 0
  !$omp end target
  !$omp end target data
#elif defined(PRIVATE)
  !$omp target teams distribute parallel do
  do i = 1, 9; block
    integer :: window(8)
    window = 0
    ! PRIVATE: memory.f90:[[@LINE+1]]:{{[0-9]+}}: error: access of 4 bytes past the end of a private variable
    window(i) = 1
    flux(i) = window(flux(i))
  end block; end do
#elif defined(HEAP) || defined(DANGLING)
  !$omp target map(flux)
  block
    integer, pointer :: p(:), q(:)
    allocate(p(50))
    q => p
#ifdef DANGLING
    deallocate(p)
#endif
    ! HEAP: memory.f90:[[@LINE+2]]:{{[0-9]+}}: error: write of 4 bytes past the end of memory that a kernel allocated
    ! DANGLING: memory.f90:[[@LINE+1]]:{{[0-9]+}}: error: write of 4 bytes in memory that a kernel allocated and has freed
    q(n) = 1
  end block
  !$omp end target
#elif defined(OVERFLOW)
  !$omp target map(flux)
  call descend(flux, 1)
  !$omp end target
#elif defined(HARMLESS)
  ! Moving values that nothing wrote is no fault, nor is loading one that is not chosen.
  !$omp target teams distribute parallel do map(alloc: other) map(flux)
  do i = 1, 100
    flux(i) = merge(other(i), i, n < 0)
    if (i == 1) window = other(1:8)
  end do
  ! HARMLESS: 5050
  print *, sum(flux)
#endif
contains
  subroutine through(address)
    integer(8), value :: address
    integer, pointer :: p
    !$omp target private(p)
    call c_f_pointer(transfer(address, c_null_ptr), p)
    ! HOST: memory.f90:[[@LINE+2]]:{{[0-9]+}}: error: write of 4 bytes at 0x{{.*}}, in host memory that is not mapped
    ! FREED: memory.f90:[[@LINE+1]]:{{[0-9]+}}: error: write of 4 bytes in 'flux', which is no longer on the device
    p = 3
    !$omp end target
  end subroutine

  recursive subroutine descend(a, depth)
    !$omp declare target
    integer :: a(100), depth, local(100)
    local = a + depth
    ! OVERFLOW: memory.f90:[[@LINE+1]]:{{[0-9]+}}: error: stack overflow
    if (a(1) > 0) call descend(local, 0)
    a(2) = local(3)
  end subroutine
end program
