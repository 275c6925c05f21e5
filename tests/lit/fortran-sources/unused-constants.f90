! A module's scalar constants are declared only where the file names them.
! RUN: rm -rf %t && mkdir %t && cd %t && %front-end %s -o out.mlir
! RUN: grep hlfir.declare out.mlir | FileCheck %s --implicit-check-not omp_sched --implicit-check-not omp_lock
! RUN: ompjit run %s --device sim | grep -x ' *4 *2'
! CHECK-DAG: ECopenmp_version
! CHECK-DAG: ECint32
use omp_lib
use iso_fortran_env
integer :: n
!$omp target map(from: n)
n = int32
!$omp end target
print *, n, openmp_version/100000
end
