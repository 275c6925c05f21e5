! Atomic updates of every width, with and without a hardware instruction, from many teams.
program atomic_types
  implicit none
  integer, parameter :: n = 300
  integer(1) :: tiny
  integer(2) :: short
  integer :: lowest, highest, bits, ticket, drawn(n), swapped, i, mine
  integer(8) :: product
  real :: flipped
  real(8) :: peak, owed
  complex(8) :: phasor
  logical :: parity

  tiny = 0; short = 0; lowest = n; highest = 0; bits = 0; ticket = 0; drawn = 0; swapped = 0
  product = 1; flipped = 3; peak = 0; owed = 0; phasor = 0; parity = .true.
  !$omp target teams distribute parallel do private(mine) map(tofrom: tiny, short, lowest, highest) &
  !$omp& map(tofrom: bits, ticket, drawn, swapped, product, flipped, peak, owed, phasor, parity)
  do i = 1, n
    if (i <= 100) then
      !$omp atomic
      tiny = tiny + 1_1
    end if
    !$omp atomic seq_cst
    short = short + 2_2
    !$omp atomic
    lowest = min(lowest, i - 7)
    !$omp atomic
    highest = max(i, highest)
    !$omp atomic
    bits = ior(bits, shiftl(1, mod(i, 20)))
    !$omp atomic capture acq_rel
    ticket = ticket + 1
    mine = ticket
    !$omp end atomic
    !$omp atomic write release
    drawn(mine) = 1
    if (mod(i, 10) == 0) then
      !$omp atomic
      product = product*2
    end if
    !$omp atomic
    flipped = 10 - flipped
    !$omp atomic
    peak = max(peak, 0.5d0*i)
    !$omp atomic
    owed = owed - i
    !$omp atomic
    phasor = phasor + cmplx(i, -1, 8)
    !$omp atomic
    parity = parity .neqv. (i <= 3)
    !$omp atomic capture
    mine = swapped
    swapped = 9
    !$omp end atomic
    if (mine /= 0 .and. mine /= 9) stop 1
  end do

  if (tiny /= 100 .or. short /= 2*n) stop 2
  if (lowest /= -6 .or. highest /= n .or. bits /= 2**20 - 1) stop 3
  if (ticket /= n .or. any(drawn /= 1) .or. swapped /= 9) stop 4
  if (product /= 2_8**30 .or. flipped /= 3) stop 5
  if (peak /= 0.5d0*n .or. owed /= -n*(n + 1)/2) stop 6
  if (phasor /= cmplx(n*(n + 1)/2, -n, 8) .or. parity) stop 7
  print '(a)', 'ok'
end program
