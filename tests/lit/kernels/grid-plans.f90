! How a GPU's threads take a loop's iterations.
! RUN: %hlfir %s -o %t.mlir
! RUN: %ompjit-opt %t.mlir --target=sm_90 --after=plan-loops | FileCheck %s
! RUN: %ompjit-opt %t.mlir --target=sm_90 --stage=asm --usual --narrow --disjoint --large \
! RUN:   | FileCheck %s --check-prefix=PTX

! The loads of all iterations of a batch come first, though the array is also written.
! CHECK: ompjit.batch = 8 {{.*}} ompjit.tile_width = 0
! PTX-LABEL: .entry scale
! PTX: ld.global.b64
! PTX: ld.global.b64
! PTX-NOT: st.global
! PTX: ld.global.b64
! PTX-NOT: st.global
! PTX: ld.global.b64
subroutine scale(a, n)
  real(8) :: a(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = 2*a(i)
  end do
end subroutine

! The outer loop is the contiguous one, and rows share their loads.
! CHECK: ompjit.order = array<i32: 1, 0>, ompjit.tile_width = 32
subroutine stencil(u, v, n)
  real(8) :: u(:, :), v(:, :)
  !$omp target teams distribute parallel do collapse(2)
  do i = 2, n
    do j = 2, n
      v(i, j) = u(i - 1, j) + u(i, j - 1)
    end do
  end do
end subroutine

! Stores decide the order, and the loads pass through team memory.
! CHECK: ompjit.order = array<i32: 1, 0>, ompjit.tile_width = 32 : i64, ompjit.transposes
subroutine transposition(u, v, n)
  real(8) :: u(n, n), v(n, n)
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, n
    do i = 1, n
      v(j, i) = u(i, j)
    end do
  end do
end subroutine

! Loads that may not happen cannot do so, and get a tile that is narrow enough for them.
! CHECK: ompjit.order = array<i32: 1, 0>, ompjit.tile_width = 16
subroutine masked(u, v, n)
  real(8) :: u(n, n), v(n, n)
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, n
    do i = 1, n
      if (v(j, i) > 0) v(j, i) = u(i, j)
    end do
  end do
end subroutine

! CHECK: ompjit.batch = 1 {{.*}} ompjit.order = array<i32: 0, 1>, ompjit.tile_width = 32
subroutine product(a, b, c, n)
  real(8) :: a(n, n), b(n, n), c(n, n)
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, n
    do i = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k)*b(k, j)
      end do
    end do
  end do
end subroutine

! PTX-LABEL: .entry rotate
! PTX: ld.global.nc.v2.b64
! PTX: st.global.v2.b64
subroutine rotate(z, w, n)
  complex(8) :: z(n), w(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    w(i) = z(i)*z(i)
  end do
end subroutine

! PTX-LABEL: .entry histogram
! PTX-DAG: atom.shared
! PTX-DAG: atom.global
subroutine histogram(bins, counts, n)
  integer :: bins(n), counts(:)
  !$omp target teams distribute parallel do
  do i = 1, n
    !$omp atomic update
    counts(bins(i)) = counts(bins(i)) + 1
  end do
end subroutine

! With a team for each column, nothing has to pass from the leader to the other threads.
! PTX-LABEL: .entry columns
! PTX-NOT: .shared
! PTX-NOT: barrier
! PTX: st.global
! PTX-NOT: barrier
subroutine columns(u, n)
  real(8) :: u(n, n)
  !$omp target teams distribute
  do j = 1, n
    !$omp parallel do
    do i = 1, n
      u(i, j) = 1 + u(i, j)**2
    end do
  end do
end subroutine
