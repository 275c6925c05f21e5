! All teams share one copy of a private variable of `target`, and it has the host's value.
program target_privates_shared
  implicit none
  type :: counter
    integer :: next = 0
    integer, allocatable :: marks(:)
  end type
  integer, parameter :: n = 200
  call in_component
  call array_of_records
  call with_default_value
  call reallocated
  call although_present
  print '(a)', 'ok'
contains
  subroutine in_component
    type(counter) :: r
    integer :: seen(n), i, k
    seen = 0
    r%marks = [0, 0]
    !$omp target firstprivate(r)
    !$omp teams distribute num_teams(4) private(k)
    do i = 1, n
      !$omp atomic capture
      r%marks(2) = r%marks(2) + 1
      k = r%marks(2)
      !$omp end atomic
      seen(k) = 1
    end do
    !$omp end target
    if (any(seen /= 1) .or. any(r%marks /= 0)) stop 1
  end subroutine

  subroutine array_of_records
    type(counter) :: fixed(2)
    type(counter), allocatable :: grown(:)
    integer :: seen(n), i
    seen = 0
    fixed = counter(0, [0])
    grown = fixed
    !$omp target firstprivate(fixed, grown)
    !$omp teams distribute parallel do num_teams(3)
    do i = 1, n
      !$omp critical
      fixed(2)%marks(1) = fixed(2)%marks(1) + 1
      grown(1)%marks(1) = grown(1)%marks(1) + 1
      seen(grown(1)%marks(1)) = fixed(2)%marks(1)
      !$omp end critical
    end do
    !$omp end target
    if (any(seen /= [(i, i=1, n)]) .or. grown(1)%marks(1) /= 0) stop 2
  end subroutine

  subroutine with_default_value
    type(counter) :: r
    integer :: seen(n), i, k
    seen = 0
    !$omp target private(r)
    !$omp teams distribute parallel do num_teams(4) private(k)
    do i = 1, n
      !$omp atomic capture
      r%next = r%next + 1
      k = r%next
      !$omp end atomic
      seen(k) = 1
    end do
    !$omp end target
    if (any(seen /= 1)) stop 3
  end subroutine

  subroutine reallocated
    integer, allocatable :: list(:)
    integer :: longest, i
    list = [0]
    longest = 0
    !$omp target firstprivate(list) map(tofrom: longest)
    !$omp teams distribute parallel do num_teams(4)
    do i = 1, 20
      !$omp critical
      list = [list, i]
      longest = size(list)
      !$omp end critical
    end do
    !$omp end target
    if (longest /= 21 .or. size(list) /= 1) stop 4
  end subroutine

  subroutine although_present
    type(counter) :: r
    r = counter(1, [1])
    !$omp target data map(to: r)
    r%next = 2
    r%marks(1) = 3
    if (sum_of_copy(r) /= 5) stop 5
    !$omp end target data
  end subroutine

  integer function sum_of_copy(r) result(total)
    type(counter) :: r
    integer :: found
    !$omp parallel num_threads(2)
    !$omp single
    !$omp target firstprivate(r) map(from: found) nowait
    found = r%next + r%marks(1)
    !$omp end target
    r%marks(1) = 100
    !$omp end single
    !$omp end parallel
    total = found
  end function
end program
