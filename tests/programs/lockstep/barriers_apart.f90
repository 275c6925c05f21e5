! Threads of one wavefront that come to a barrier by different paths, or at different times.
module meetings
  use omp_lib
  implicit none
contains
  !> Each thread gives `value`, and gets that of the next.
  integer function rotate(cells, value)
    !$omp declare target
    integer :: cells(0:), value
    cells(omp_get_thread_num()) = value
    !$omp barrier
    rotate = cells(mod(omp_get_thread_num() + 1, omp_get_num_threads()))
    !$omp barrier
  end function

  recursive integer function rotate_often(cells, value, times) result(rotated)
    !$omp declare target
    integer :: cells(0:), value, times
    rotated = value
    if (times > 0) rotated = rotate(cells, rotate_often(cells, value, times - 1))
  end function

  subroutine add_up(total, weight)
    !$omp declare target
    real(8) :: total
    integer :: weight, i
    !$omp do reduction(+: total)
    do i = 1, 200
      total = total + i*weight
    end do
  end subroutine
end module

program barriers_apart
  use meetings
  implicit none
  integer :: cells(0:1023), wrong, me, next, got, trips, rounds, width, i, last, chosen, parts(3)
  real(8) :: total

  ! A whole team, and then one with spare lanes in its second wavefront and in its first.
  do width = 128, 20, -54
    wrong = 0; total = 0
    !$omp target thread_limit(128) map(cells, wrong, total)
    !$omp parallel num_threads(128)
    cells(omp_get_thread_num()) = 0
    !$omp end parallel
    !$omp parallel num_threads(width) private(me, next, got, trips, rounds)
    me = omp_get_thread_num()
    next = mod(me + 1, omp_get_num_threads())
    if (mod(me, 2) == 0) then
      got = rotate(cells, 2*me)
      call add_up(total, 1)
    else
      got = rotate(cells, -me)
      call add_up(total, 1)
      got = got + 1
    end if
    if (got - mod(me, 2) /= merge(2*next, -next, mod(next, 2) == 0)) call blame(wrong)

    trips = 0; rounds = 0
    do while (rounds < 3)
      trips = trips + 1
      if (mod(trips, mod(me, 4) + 1) /= 0) cycle
      rounds = rounds + 1
      if (rotate(cells, trips) /= rounds*(mod(next, 4) + 1)) call blame(wrong)
    end do

    if (rotate_often(cells, me, 3) /= mod(me + 3, omp_get_num_threads())) call blame(wrong)
    !$omp end parallel
    !$omp end target
    if (wrong /= 0 .or. total /= 20100) error stop 'different paths'
  end do

  ! The constructs that single threads out, in a loop whose end all threads read from memory.
  wrong = 0; last = 0; rounds = 0; parts = 0
  !$omp target parallel private(chosen) map(wrong, last, rounds, parts)
  do while (rounds < 2)
    !$omp single
    chosen = rounds + 7
    !$omp end single copyprivate(chosen)
    if (chosen /= rounds + 7) call blame(wrong)
    !$omp sections
    parts(1) = parts(1) + 1
    !$omp section
    parts(2) = parts(2) + 2
    !$omp end sections nowait
    !$omp do ordered schedule(dynamic, 3)
    do i = 1, 20
      !$omp ordered
      if (last /= 20*rounds + i - 1) call blame(wrong)
      last = last + 1
      !$omp end ordered
    end do
    !$omp do schedule(guided)
    do i = 1, 90
      !$omp critical
      parts(3) = parts(3) + i
      !$omp end critical
    end do
    !$omp masked filter(omp_get_num_threads() - 1)
    rounds = rounds + 1
    !$omp end masked
    !$omp barrier
  end do
  !$omp end target parallel
  if (wrong /= 0 .or. last /= 40 .or. any(parts /= [2, 4, 8190])) error stop 'constructs'
contains
  subroutine blame(count)
    !$omp declare target
    integer :: count
    !$omp atomic
    count = count + 1
  end subroutine
end program
