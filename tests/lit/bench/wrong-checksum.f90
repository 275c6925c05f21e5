! A checksum that differs between the routes is an error.
! RUN: not ompjit bench %s --device cpu --no-peers 2>&1 | FileCheck %s

! CHECK-DAG: WRONG
! CHECK-DAG: error: the checksums of 'process_id' differ
program wrong
  interface
    integer function getpid() bind(c)
    end function
  end interface
  print *, 'process_id', 1.0, mod(getpid(), 9973)
end program
