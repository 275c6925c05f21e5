! always, present, close and ompx_hold; an implicit map of what is partly present; an assumed-size
! array and an empty section, which only look their address up.
program map_modifiers
  use omp_lib
  use iso_c_binding
  implicit none
  integer, target :: a(20)
  integer :: seen, none, total

  a = 1
  !$omp target data map(close, to: a)
  a = 2
  !$omp target map(always, present, tofrom: a)
  a = a + 1
  !$omp end target
  if (any(a /= 3)) stop 1
  call bump(a)
  none = 0
  !$omp target map(a(1:none)) map(from: seen)
  seen = a(20)
  !$omp end target
  if (seen /= 13 .or. a(20) /= 3) stop 2
  !$omp end target data

  !$omp target data map(ompx_hold, tofrom: a)
  !$omp target exit data map(delete: a)
  if (omp_target_is_present(c_loc(a), omp_get_default_device()) == 0) stop 3
  !$omp end target data
  if (omp_target_is_present(c_loc(a), omp_get_default_device()) /= 0) stop 4

  a = 0
  !$omp target data map(tofrom: a(6:10))
  !$omp target
  a(6:10) = 7
  !$omp end target
  !$omp end target data
  if (sum(a) /= 35 .or. a(6) /= 7) stop 5

  ! A reduction adds to the device's value if there is one, else to the host's.
  total = 100
  !$omp target data map(tofrom: total)
  total = -1
  call add_up(total)
  !$omp end target data
  if (total /= 155) stop 6
  call add_up(total)
  if (total /= 210) stop 7
contains
  subroutine add_up(s)
    integer :: s, i
    !$omp target teams distribute parallel do reduction(+: s)
    do i = 1, 10
      s = s + i
    end do
  end subroutine
  subroutine bump(x)
    integer :: x(*)
    !$omp target
    x(20) = x(20) + 10
    !$omp end target
  end subroutine
end program
