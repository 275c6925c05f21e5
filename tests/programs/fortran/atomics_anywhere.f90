! The same atomic updates reach a thread's stack, its team's memory and the device's.
module tallies
  implicit none
  type tally
    real(8) :: double = 0
    real :: single = 0
    integer(8) :: peak = 0
    integer(2) :: short = 0
    integer(1) :: parity = 0
  end type
contains
  !> Recursive, so that no compiler can tell where `sums` lies.
  recursive subroutine add(sums, times)
    !$omp declare target
    type(tally) :: sums
    integer :: times
    if (times > 1) call add(sums, times - 1)
    !$omp atomic
    sums%double = sums%double + 1
    !$omp atomic
    sums%single = sums%single - 1
    !$omp atomic
    sums%peak = max(sums%peak, int(times, 8))
    !$omp atomic
    sums%short = sums%short + 1_2
    !$omp atomic
    sums%parity = ieor(sums%parity, 1_1)
  end subroutine

  logical function counts(sums, total)
    !$omp declare target
    type(tally) :: sums
    integer :: total
    counts = sums%double == total .and. sums%single == -total .and. sums%peak == 3 .and. &
             sums%short == total .and. sums%parity == mod(total, 2)
  end function
end module

program atomics_anywhere
  use tallies
  implicit none
  integer, parameter :: teams = 2, n = 71
  type(tally) :: own, team, all
  logical :: on_stack(n, teams), in_team(teams)
  integer(1) :: byte, bytes(teams)
  integer :: i, j

  !$omp target teams distribute private(team) map(all, on_stack, in_team)
  do j = 1, teams
    team = tally()
    !$omp parallel do private(own)
    do i = 1, n
      own = tally()
      call add(own, 3)
      call add(team, 3)
      call add(all, 3)
      on_stack(i, j) = counts(own, 3)
    end do
    in_team(j) = counts(team, 3*n)
  end do
  if (any(.not. on_stack)) error stop 'on the stack'
  if (any(.not. in_team)) error stop 'in team memory'
  if (.not. counts(all, 3*n*teams)) error stop 'in device memory'

  ! The hardware updates the whole word around a byte, even if that is all of the team's memory.
  !$omp target teams distribute private(byte) map(bytes)
  do j = 1, teams
    byte = 0
    !$omp parallel do
    do i = 1, n
      !$omp atomic
      byte = byte + 1_1
    end do
    bytes(j) = byte
  end do
  if (any(bytes /= n)) error stop 'a byte'
end program
