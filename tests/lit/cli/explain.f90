! RUN: ompjit explain %s | FileCheck %s --check-prefixes=CHECK,CPU
! RUN: ompjit explain %s --target sm_90 | FileCheck %s --check-prefixes=CHECK,GPU
! RUN: not ompjit explain %s --target sm90 2>&1 | FileCheck %s --check-prefix=TARGET
! RUN: echo 'end' > %t.f90 && ompjit explain %t.f90 2>&1 | FileCheck %s --check-prefix=NONE
! RUN: ompjit run %examples/clip.f90 -e clip --input ones:999 --input 999 --input 0.5 --input 0 \
! RUN:   --device cpu --report 2>&1 | FileCheck %s --check-prefix=REPORT

! TARGET: error: unknown target 'sm90'
! NONE: There is no parallel loop to explain.
! REPORT: grid lanes registers
! REPORT-NEXT: clip_l6 {{.*}} x 1 {{[1-9][0-9]*}} -

subroutine stencil(a, b, n)
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n)
  ! CHECK: explain.f90:[[#@LINE+5]]:9: shared among teams and threads
  ! CPU: explain.f90:[[#@LINE+4]]:9: its nest is reordered
  ! CPU: explain.f90:[[#@LINE+3]]:9: {{[0-9]+}} SIMD lanes
  ! GPU: explain.f90:[[#@LINE+2]]:9: neighbouring threads run along loop 1 of the nest
  ! GPU: explain.f90:[[#@LINE+1]]:9: each team has a tile of
  !$omp target teams distribute parallel do collapse(2)
  do i = 2, n - 1
    do j = 2, n - 1
      b(i, j) = a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1)
    end do
  end do
end subroutine

subroutine columns(a, m, n)
  integer :: m, n, i, k
  ! CHECK: explain.f90:[[#@LINE+1]]:{{[0-9]+}}: 'work' is on the heap: its size is not known
  real :: a(n, m), work(m)
  ! CPU: explain.f90:[[#@LINE+1]]:9: {{[0-9]+}} SIMD lanes, each with a copy of 'work'
  !$omp target teams distribute parallel do private(work, k)
  do i = 1, n
    work(1) = 0
    ! CPU: explain.f90:[[#@LINE+1]]:5: runs in each lane
    do k = 2, m
      work(k) = work(k - 1) + a(i, k)
    end do
    a(i, 1) = work(1 + int(a(i, 1)))
  end do
end subroutine

subroutine rows(a, n)
  integer :: n, i, j
  ! GPU: explain.f90:[[#@LINE+1]]:{{[0-9]+}}: 'row' is in team memory (256 bytes)
  real :: a(64, n), row(64)
  ! CHECK: explain.f90:[[#@LINE+1]]:9: shared among teams{{$}}
  !$omp target teams distribute private(row)
  do j = 1, n
    row = a(:, j)
    ! CHECK: explain.f90:[[#@LINE+1]]:11: shared among threads
    !$omp parallel do
    do i = 1, 64
      a(i, j) = row(65 - i)
    end do
  end do
end subroutine

subroutine obstacles(a, n, total)
  use omp_lib
  integer :: n, a(n), total, i
  ! CHECK: explain.f90:[[#@LINE+1]]:9: runs in order, without lanes or tiles: the reduction's copy of 'total' {{.*}}explain.f90:[[#@LINE+4]]:
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, n
    total = total + a(i)
    a(i) = total
  end do
  ! CHECK: explain.f90:[[#@LINE+1]]:9: runs in order, without lanes or tiles: the kernel calls 'omp_get_thread_num' [{{.*}}explain.f90:[[#@LINE+3]]:
  !$omp target teams distribute parallel do
  do i = 1, n
    a(a(i)) = a(i) + omp_get_thread_num()
  end do
  ! CHECK: explain.f90:[[#@LINE+1]]:9: runs in order, without lanes or tiles: a clause or a control variable gives it to one thread
  !$omp target parallel do num_threads(1)
  do i = 1, n
    a(a(i)) = a(i)
  end do
  ! CHECK: explain.f90:[[#@LINE+1]]:9: shared among libomp's threads as host code, {{.*}} its region uses 'elsewhere_'
  !$omp parallel do
  do i = 1, n
    call elsewhere(a(i))
  end do
end subroutine
