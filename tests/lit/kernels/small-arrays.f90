! Small private arrays, temporaries and their assignments need neither the heap nor a stack frame.
! RUN: ompjit emit %s --target sm_90 --stage llvm \
! RUN:   | FileCheck %s --implicit-check-not="= alloca" --implicit-check-not=arena
! CHECK: define ptx_kernel void @through_private
! CHECK: define ptx_kernel void @overlapping
! CHECK: define ptx_kernel void @reduced
subroutine through_private(a, b, n)
  real(8) :: a(4, n), b(4, n), column(4)
  !$omp target teams distribute parallel do private(column)
  do i = 1, n
    column = a(:, i)
    b(:, i) = 2 * column
  end do
end subroutine

subroutine overlapping(a, n)
  real(8) :: a(3, n)
  !$omp target teams distribute parallel do
  do i = 1, n
    a(:, i) = a(3:1:-1, i)
  end do
end subroutine

subroutine reduced(a, sums, n)
  real(8) :: a(3, n), sums(3)
  !$omp target teams distribute parallel do reduction(+:sums)
  do i = 1, n
    sums = sums + a(:, i)
  end do
end subroutine
