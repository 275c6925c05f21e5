! Updates of the plugin's own memory are single instructions. Any other memory may be fine-grained,
! where those do nothing.
! RUN: ompjit emit %s --target gfx90a --kernel mapped | FileCheck %s --check-prefix=OWN --implicit-check-not=cmpswap
! RUN: ompjit emit %s --target gfx942 --kernel mapped | FileCheck %s --check-prefix=OWN --implicit-check-not=cmpswap
! RUN: ompjit emit %s --target gfx90a --kernel mapped --general | FileCheck %s --check-prefix=ANY
! RUN: ompjit emit %s --target gfx90a --kernel loaded | FileCheck %s --check-prefix=ANY

! OWN-DAG: global_atomic_add_f64
! OWN-DAG: global_atomic_add_f32
! OWN-DAG: global_atomic_smax
! OWN-DAG: global_atomic_or
! ANY-NOT: atomic_add_f
! ANY: atomic_cmpswap
! ANY-NOT: atomic_add_f

! The launch knows which it has.
! RUN: env LD_LIBRARY_PATH=%mocks ompjit run %s --device hip --report 2>&1 | FileCheck %s --check-prefix=REPORT
! REPORT: first launch: {{.*}}the device's own memory
! REPORT-NOT: own memory
module updates
  use iso_c_binding
  implicit none
  type holder
    type(c_ptr) :: address
  end type
contains
  subroutine mapped(double, single, whole, n)
    integer :: n, i, whole(4)
    real(8) :: double(2)
    real :: single(2)
    !$omp target teams distribute parallel do
    do i = 1, n
      !$omp atomic
      double(mod(i, 2) + 1) = double(mod(i, 2) + 1) + i
      !$omp atomic
      single(mod(i, 2) + 1) = single(mod(i, 2) + 1) + i
      !$omp atomic
      whole(mod(i, 2) + 1) = max(whole(mod(i, 2) + 1), i)
      !$omp atomic
      whole(mod(i, 2) + 3) = ior(whole(mod(i, 2) + 3), i)
    end do
  end subroutine

  subroutine raw(double, n)
    integer :: n, i
    real(8) :: double(2)
    !$omp target teams distribute parallel do has_device_addr(double)
    do i = 1, n
      !$omp atomic
      double(mod(i, 2) + 1) = double(mod(i, 2) + 1) + i
    end do
  end subroutine

  subroutine loaded(holders, n)
    integer :: n, i
    type(holder) :: holders(n)
    real(8), pointer :: double
    !$omp target teams distribute parallel do private(double)
    do i = 1, n
      call c_f_pointer(holders(i)%address, double)
      !$omp atomic
      double = double + i
    end do
  end subroutine
end module

program hardware_atomics
  use updates
  integer :: whole(4) = 0
  real(8) :: double(2) = 0
  real :: single(2) = 0
  call mapped(double, single, whole, 100)
  !$omp target data map(double) use_device_addr(double)
  call raw(double, 100)
  !$omp end target data
  if (any(double /= [5100, 5000]) .or. any(single /= [2550, 2500])) error stop 'reals'
  if (any(whole /= [100, 99, 126, 127])) error stop 'integers'
end program
