! Metadirectives and variants, chosen by construct, device, score and condition.
module selected
  use omp_lib
  private :: on_device, in_parallel
contains
  integer function on_device()
    !$omp declare target
    on_device = 2
  end function
  integer function in_parallel()
    in_parallel = 3
  end function
  integer function place()
    !$omp declare variant(on_device) match(device={kind(nohost)})
    !$omp declare variant(in_parallel) match(construct={parallel}, device={kind(host)})
    !$omp declare target
    place = 1
  end function
  logical function knows_its_place()
    !$omp declare target
    integer :: count
    count = 0
    !$omp begin metadirective when(device={kind(host)}: parallel num_threads(2) reduction(+: count))
    count = count + 1
    !$omp end metadirective
    knows_its_place = place() == merge(1, 2, omp_is_initial_device()) .and. count >= 1
  end function
end module

program context_selectors
  use selected
  implicit none
  integer :: i, n, a(4)
  logical :: right
  !$omp parallel num_threads(1)
  n = place()
  !$omp end parallel
  !$omp target map(from: right)
  right = knows_its_place()
  !$omp end target
  if (n /= 3 .or. .not. right .or. .not. knows_its_place()) error stop 1

  do n = 1, 3
    !$omp metadirective when(user={condition(n > 1)}: parallel do num_threads(2)) &
    !$omp   when(user={condition(score(9): n > 2)}: parallel loop num_threads(3)) otherwise(nothing)
    do i = 1, 4
      a(i) = omp_get_num_threads()
    end do
    if (any(a /= n)) error stop 2
  end do

  !$omp target map(from: a)
  !$omp begin metadirective when(construct={target}: teams num_teams(1)) default(parallel)
  !$omp metadirective when(construct={teams}: distribute) when(implementation={vendor(cray)}: do)
  do i = 1, 4
    a(i) = omp_get_level() + i
  end do
  !$omp end metadirective
  !$omp end target
  if (sum(a) /= 10) error stop 3
  print '(a)', 'ok'
end program
