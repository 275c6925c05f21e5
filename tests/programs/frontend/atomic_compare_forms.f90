! Each form of ATOMIC COMPARE, on the host and in a kernel, beside plain updates of the variable.
module comparisons
contains
  subroutine contend(i, counts, low, flag, wins)
    !$omp declare target
    integer :: i, counts(2), wins, guess, seen
    real(8) :: low, after
    logical :: flag, won
    guess = 0
    do
      !$omp atomic compare capture
      won = counts(2) == guess
      if (won) then
        counts(2) = guess + 1
      else
        seen = counts(2)
      end if
      !$omp end atomic
      if (won) exit
      guess = seen
    end do
    !$omp atomic
    counts(2) = counts(2) + 2
    !$omp atomic compare capture acq_rel fail(acquire)
    if (low > i) low = i
    after = low
    !$omp end atomic
    if (after > i) error stop 1
    !$omp atomic compare weak
    if (counts(1) < 2*i) counts(1) = 2*i
    !$omp atomic compare capture
    won = flag
    if (flag .eqv. .false.) flag = .true.
    !$omp end atomic
    if (.not. won) wins = wins + 1
  end subroutine
end module

program atomic_compare_forms
  use comparisons
  integer :: i, pass, counts(2), wins
  real(8) :: low
  logical :: flag
  do pass = 1, 2
    counts = 0; low = 99; flag = .false.; wins = 0
    !$omp target parallel do if(target: pass == 2) map(counts, low, flag) reduction(+: wins)
    do i = 1, 40
      call contend(i, counts, low, flag, wins)
    end do
    if (any(counts /= [80, 120]) .or. low /= 1 .or. wins /= 1) error stop 2
  end do
  print '(a)', 'ok'
end program
