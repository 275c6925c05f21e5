! A read that misses a write of the other side is a warning that names the variable and both lines.
! RUN: env OMPJIT_SIM_DEVICES=2 ompjit run %s --device sim 2>&1 >/dev/null \
! RUN:   | FileCheck %s --implicit-check-not=warning
! RUN: env OMPJIT_SIM_DEVICES=2 ompjit run %s --device sim -O0 2>&1 >/dev/null \
! RUN:   | FileCheck %s --implicit-check-not=warning
! RUN: env OMPJIT_SIM_DEVICES=2 OMPJIT_SIM_STALE=off ompjit run %s --device sim 2>&1 >/dev/null | count 0
! RUN: env OMPJIT_SIM_STALE=error not ompjit run %s --device sim 2>&1 | FileCheck %s --check-prefix=KERNEL
! KERNEL: error: the kernel reads a stale copy of 'factor'
! RUN: env OMPJIT_SIM_STALE=error not ompjit run %s --device sim -- host 2>&1 | FileCheck %s --check-prefix=HOST
! HOST: error: the host reads a stale 'u'
! Host code has the checks only where it runs for `sim`.
! RUN: env OMPJIT_DUMP=emit-host OMPJIT_SIM_DEVICES=2 ompjit run %s --device sim 2>&1 | grep -q __ompjit_sim_host
! RUN: env OMPJIT_DUMP=emit-host ompjit run %s --device cpu -- host > %t 2>&1
! RUN: not grep __ompjit_sim %t
module stale_cases
  use iso_c_binding
  implicit none
  integer, parameter :: n = 100
  real :: factor = 1
  !$omp declare target(factor)
  type field
    integer :: steps = 0
    real, allocatable :: v(:)
  end type
  interface
    subroutine strcpy(to, from) bind(c)
      import c_char
      character(c_char) :: to(*), from(*)
    end subroutine
  end interface
contains
  subroutine declared()
    real :: y
    factor = 3
    !$omp target map(from: y)
    ! CHECK: stale.f90:[[@LINE+2]]:{{[0-9]+}}: warning: the kernel reads a stale copy of 'factor': the host wrote the original at {{.*}}stale.f90:[[@LINE-2]]:{{[0-9]+}}, and that was not copied to sim:0
    ! CHECK: note: add a 'target update to' of 'factor'
    y = 2 * factor
    !$omp end target
  end subroutine

  subroutine double(x)
    real :: x(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, size(x)
      x(i) = 2 * x(i)
    end do
  end subroutine

  subroutine to_host()
    real, allocatable :: u(:), shown(:)
    integer :: step
    allocate(u(n), shown(n), source=1.0)
    !$omp target data map(u, shown)
    do step = 1, 3
      call double(u)
      !$omp target update from(u(1:10))
      ! CHECK: stale.f90:[[@LINE+3]]:{{[0-9]+}}: warning: the host reads a stale 'u': a kernel wrote the copy on sim:0 at {{.*}}stale.f90:[[@LINE-12]]:
      ! CHECK: note: the first stale byte is at offset 4{{[0-3]}} of 400 bytes
      ! CHECK: note: add a 'target update from' of 'u'
      if (sum(u) < 0) error stop
    end do
    call double(shown)
    ! CHECK: stale.f90:[[@LINE+1]]:{{[0-9]+}}: warning: the host reads a stale 'shown'
    print *, shown(n:1:-7)
    !$omp end target data
  end subroutine

  subroutine to_device()
    real :: edge(n), noise(n), input(2)
    character(c_char) :: text(4)
    character(8) :: line = '5 6'
    integer :: code
    edge = 1; noise = 2; input = 3; text = 'a'
    !$omp target enter data map(to: edge, noise, input, text)
    edge(n) = 0
    ! CHECK: warning: the kernel reads a stale copy of 'x' (mapped as 'edge'): the host wrote the original at {{.*}}stale.f90:[[@LINE-1]]:
    call double(edge)
    call random_number(noise)
    ! CHECK: warning: the kernel reads a stale copy of 'x' (mapped as 'noise'): the host wrote the original at {{.*}}stale.f90:[[@LINE-1]]:
    call double(noise)
    read (line, *) input(1), input(2)
    ! CHECK: warning: the kernel reads a stale copy of 'x' (mapped as 'input'): the host wrote the original at {{.*}}stale.f90:[[@LINE-1]]:
    call double(input)
    call strcpy(text, 'bcd' // c_null_char)
    !$omp target map(from: code)
    ! CHECK: stale.f90:[[@LINE+1]]:{{[0-9]+}}: warning: the kernel reads a stale copy of 'text': the host wrote the original at {{.*}}stale.f90:[[@LINE-2]]:
    code = iachar(text(2))
    !$omp end target
    !$omp target exit data map(delete: edge, noise, input, text)
  end subroutine

  subroutine record()
    type(field) :: f
    f%v = [1, 2, 3]
    !$omp target data map(f)
    f%steps = 4
    !$omp target
    ! CHECK: stale.f90:[[@LINE+1]]:{{[0-9]+}}: warning: the kernel reads a stale copy of 'f': {{.*}} at {{.*}}stale.f90:[[@LINE-2]]:
    f%v(1) = f%steps
    !$omp end target
    ! CHECK: stale.f90:[[@LINE+1]]:{{[0-9]+}}: warning: the host reads a stale 'f%v': {{.*}} at {{.*}}stale.f90:[[@LINE-2]]:
    print *, f%v(1)
    !$omp end target data
  end subroutine

  subroutine residual()
    real :: norm
    integer :: i
    norm = 0
    !$omp target data map(norm)
    !$omp target teams distribute parallel do reduction(+: norm)
    do i = 1, n
      norm = norm + i
    end do
    ! CHECK: stale.f90:[[@LINE+1]]:{{[0-9]+}}: warning: the host reads a stale 'norm': a kernel wrote the copy on sim:0 at {{.*}}stale.f90:[[@LINE-4]]:
    if (norm > 1) error stop
    !$omp end target data
  end subroutine

  subroutine unmapped()
    real :: lost(n)
    lost = 1
    !$omp target data map(to: lost)
    call double(lost)
    !$omp end target data
    ! CHECK: stale.f90:[[@LINE+2]]:{{[0-9]+}}: warning: the host reads a stale 'lost'
    ! CHECK: note: the copy that was written is no longer mapped: map 'lost' with 'from'
    print *, maxval(lost)
  end subroutine

  subroutine two_devices()
    real :: halo(n), y
    halo = 1
    !$omp target enter data map(to: halo) device(0)
    !$omp target enter data map(to: halo) device(1)
    !$omp target device(0)
    halo(1) = 5
    !$omp end target
    !$omp target update from(halo) device(0)
    !$omp target device(1) map(from: y)
    ! CHECK: stale.f90:[[@LINE+1]]:{{[0-9]+}}: warning: the kernel reads a stale copy of 'halo': a kernel wrote another copy on sim:0 at {{.*}}stale.f90:[[@LINE-4]]:{{[0-9]+}}, and that was not copied to sim:1
    y = halo(1)
    !$omp end target
    !$omp target device(0)
    halo(2) = 6
    !$omp end target
    !$omp target update to(halo) device(1)
    !$omp target device(1) map(from: y)
    ! CHECK: stale.f90:[[@LINE+1]]:{{[0-9]+}}: warning: the kernel reads a stale copy of 'halo': a kernel wrote another copy on sim:0 at {{.*}}stale.f90:[[@LINE-4]]:
    y = halo(2)
    !$omp end target
    !$omp target exit data map(delete: halo) device(0)
    !$omp target exit data map(delete: halo) device(1)
  end subroutine

  subroutine host_threads()
    real :: filled(4000)
    integer :: i
    filled = 0
    !$omp target data map(to: filled)
    !$omp parallel do num_threads(3)
    do i = 1, size(filled)
      filled(i) = i
    end do
    ! CHECK: warning: the kernel reads a stale copy of 'x' (mapped as 'filled'): the host wrote the original at {{.*}}stale.f90:[[@LINE-2]]:
    call double(filled)
    !$omp end target data
  end subroutine
end module

program stale
  use stale_cases
  implicit none
  if (command_argument_count() == 0) call declared()
  call to_host()
  if (command_argument_count() > 0) stop
  call to_device()
  call record()
  call residual()
  call unmapped()
  call two_devices()
  call host_threads()
end program
