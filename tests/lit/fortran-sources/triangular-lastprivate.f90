! The last iteration of the shared loop may leave the third index without a value.
! RUN: not ompjit run %s 2>&1 | FileCheck %s
n = 9
! CHECK: [[@LINE+1]]:{{[0-9]+}}: error: this clause is not supported on a triangular
!$omp parallel do collapse(3) lastprivate(k)
do i = 1, n
  do j = i + 1, n
    do k = j + 1, n
    end do
  end do
end do
end
