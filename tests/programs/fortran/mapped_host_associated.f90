! A host-associated scalar that a clause maps comes back, though Flang also makes it firstprivate.
program mapped_host_associated
  implicit none
  logical :: flag
  integer :: n, a(4)

  flag = .false.
  call run()
contains
  subroutine run()
    a = 0
    do n = 1, 2
      !$omp target data map(tofrom: a)
      !$omp target map(alloc: a(1:n)) map(tofrom: flag, n)
      flag = .true.
      if (flag) a(1:n) = n
      !$omp end target
      if (.not. flag) stop 1
      !$omp end target data
    end do
    if (sum(a) /= 4) stop 2
  end subroutine
end program
