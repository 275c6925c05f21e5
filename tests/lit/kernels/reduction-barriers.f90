! A combined loop waits once for each number that it reduces, and once to learn whether its team is
! the last. Only that team acquires, and only it writes the original.
! RUN: %hlfir %s -o %t.mlir
! RUN: %ompjit-opt %t.mlir --target=sm_90 --stage=asm --usual --narrow --disjoint --large \
! RUN:   | FileCheck %s --implicit-check-not=barrier --implicit-check-not=fence \
! RUN:     --implicit-check-not=st.global

! CHECK: barrier.sync
! CHECK: st.global.b64
! CHECK: fence.{{acq_rel|release}}.gpu
! CHECK: atom.global.add.u32
! CHECK: bra
! CHECK: fence.{{acq_rel|acquire}}.gpu
! CHECK: barrier.sync
! CHECK: bra
! CHECK: barrier.sync
! CHECK: st.global.b64
subroutine dot(a, b, n, total)
  real(8) :: a(n), b(n), total
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, n
    total = total + a(i)*b(i)
  end do
end subroutine
