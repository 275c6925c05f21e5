! Each kind of race is an error that names the variable, both lines and a remedy, whatever the seed.
! DEFINE: %{case} = none
! DEFINE: %{once} = not ompjit run %s --device sim -- %{case} 2>&1 | FileCheck %s --check-prefix=%{case}
! DEFINE: %{check} = %{once} && env OMPJIT_SIM_SEED=2 OMPJIT_SIM_WARP=64 %{once}
! REDEFINE: %{case} = PRIVATE
! RUN: %{check}
! REDEFINE: %{case} = ARGUMENT
! RUN: %{check}
! REDEFINE: %{case} = TEAM
! RUN: %{check}
! REDEFINE: %{case} = REDUCTION
! RUN: %{check}
! REDEFINE: %{case} = ATOMIC
! RUN: %{check}
! REDEFINE: %{case} = MIXED
! RUN: %{check}
! REDEFINE: %{case} = CARRIED
! RUN: %{check}
! REDEFINE: %{case} = STRIDE
! RUN: %{check}
! REDEFINE: %{case} = DISTRIBUTE
! RUN: %{check}
! REDEFINE: %{case} = NOWAIT
! RUN: %{check}
! REDEFINE: %{case} = BARRIER
! RUN: %{check}
! REDEFINE: %{case} = PARTIAL
! RUN: %{check}
! REDEFINE: %{case} = NAMES
! RUN: %{check}
! REDEFINE: %{case} = RELAXED
! RUN: %{check}
! REDEFINE: %{case} = GLOBAL
! RUN: %{check}
! REDEFINE: %{case} = HEAP
! RUN: %{check}
! These are warnings.
! RUN: ompjit run %s --device sim -- SAME 2>&1 | FileCheck %s --check-prefix=SAME
! RUN: ompjit run %s --device sim -- UNREAD 2>&1 | FileCheck %s --check-prefix=UNREAD
! RUN: ompjit run %s --device sim -- SCALAR 2>&1 | FileCheck %s --check-prefix=SCALAR
! RUN: env OMPJIT_SIM_RACES=warn ompjit run %s --device sim -- ATOMIC 2>&1 | FileCheck %s --check-prefix=WARN
! WARN: warning: data race on 'bins'
! RUN: env OMPJIT_SIM_RACES=off ompjit run %s --device sim -- ATOMIC 2>&1 | count 0
module racy
  use omp_lib
  implicit none
  integer, parameter :: n = 512
  integer :: calls = 0
  !$omp declare target(calls)
contains
  subroutine halve(x, half)
    !$omp declare target
    real :: x, half
    ! ARGUMENT: races.f90:[[@LINE+2]]:{{[0-9]+}}: error: data race on {{.*}}'t'{{.*}}: nothing orders this write and the write at {{.*}}races.f90:[[@LINE+2]]:
    ! ARGUMENT: make it 'private'
    half = x / 2
  end subroutine

  subroutine count_call()
    !$omp declare target
    ! GLOBAL: races.f90:[[@LINE+1]]:{{[0-9]+}}: error: data race on 'calls'
    calls = calls + 1
  end subroutine

  subroutine run(which, a, b, m)
    character(*) :: which
    real :: a(:), b(:), w(8), t, total
    integer :: m, i, j, k, bins(16), flag, seen
    real, allocatable :: grid(:, :)
    logical :: found

    bins = 0
    total = 0
    flag = 0
    select case (which)
    case ('PRIVATE')
      !$omp target teams distribute parallel do
      do i = 1, n
        do k = 1, m
          ! PRIVATE: races.f90:[[@LINE+2]]:{{[0-9]+}}: error: data race on 'w': nothing orders this write and the write at {{.*}}races.f90:[[@LINE+2]]:
          ! PRIVATE: note: if each thread needs its own 'w', make it 'private'
          w(k) = a(i) + k
        end do
        b(i) = sum(w(1:m))
      end do
    case ('ARGUMENT')
      !$omp target teams distribute parallel do
      do i = 1, n
        call halve(a(i), t)
        b(i) = t
      end do
    case ('UNREAD')
      !$omp target teams distribute parallel do
      do i = 1, n
        ! UNREAD: races.f90:[[@LINE+1]]:{{[0-9]+}}: warning: data race on 'bins': nothing orders this write and the write
        bins(mod(i, 16) + 1) = i
      end do
    case ('TEAM')
      !$omp target teams distribute private(total)
      do i = 1, 4
        total = 0
        !$omp parallel do
        do j = 1, n
          ! TEAM: races.f90:[[@LINE+2]]:{{[0-9]+}}: error: data race on 'total': nothing orders this {{.*}} at {{.*}}races.f90:[[@LINE+2]]:
          ! TEAM: note: add a 'reduction' of 'total'
          total = total + a(j)
        end do
        b(i) = total
      end do
    case ('REDUCTION')
      !$omp target teams distribute parallel do map(total)
      do i = 1, n
        ! REDUCTION: races.f90:[[@LINE+2]]:{{[0-9]+}}: error: data race on 'total'
        ! REDUCTION: note: add a 'reduction' of 'total'
        if (a(i) > total) total = a(i)
      end do
    case ('ATOMIC')
      !$omp target teams distribute parallel do private(k)
      do i = 1, n
        k = mod(int(a(i)), 16) + 1
        ! ATOMIC: races.f90:[[@LINE+2]]:{{[0-9]+}}: error: data race on 'bins'
        ! ATOMIC: note: make the update 'atomic'
        bins(k) = bins(k) + 1
      end do
    case ('MIXED')
      !$omp target teams distribute parallel do map(flag)
      do i = 1, n
        ! MIXED-DAG: error: data race on 'flag'
        ! MIXED-DAG: races.f90:[[@LINE+4]]:
        ! MIXED-DAG: note: make both accesses atomic
        !$omp atomic
        flag = flag + 1
        if (i == 77) b(i) = flag
      end do
    case ('CARRIED')
      !$omp target teams distribute parallel do private(t)
      do i = 2, n
        ! CARRIED-DAG: error: data race on 'a'
        ! CARRIED-DAG: races.f90:[[@LINE+3]]:
        ! CARRIED-DAG: races.f90:[[@LINE+3]]:
        ! CARRIED-DAG: note: one iteration reads what another writes
        t = a(i - 1)
        a(i) = t + b(i)
      end do
    case ('STRIDE')
      ! Each thread happens to get both ends of every dependence.
      !$omp target parallel do num_threads(64)
      do i = 65, n
        ! STRIDE: races.f90:[[@LINE+2]]:{{[0-9]+}}: error: data race on 'a'
        ! STRIDE: note: one thread happened to make both
        a(i) = a(i - 64) + 0.5
      end do
    case ('DISTRIBUTE')
      ! And here each team does.
      !$omp target teams distribute num_teams(2)
      do i = 3, 8
        !$omp parallel do
        do j = 1, 8
          ! DISTRIBUTE: races.f90:[[@LINE+1]]:{{[0-9]+}}: error: data race on 'a'
          a(8 * i + j) = a(8 * (i - 2) + j) + 0.5
        end do
      end do
    case ('NOWAIT')
      !$omp target parallel
      !$omp do
      do i = 1, n
        ! NOWAIT-DAG: error: data race on 'a'
        ! NOWAIT-DAG: races.f90:[[@LINE+1]]:
        a(i) = -i
      end do
      !$omp end do nowait
      !$omp do
      do i = 1, n
        ! NOWAIT-DAG: races.f90:[[@LINE+2]]:
        ! NOWAIT-DAG: note: put a barrier between the two, or remove a 'nowait'
        b(i) = a(n + 1 - i)
      end do
      !$omp end target parallel
    case ('BARRIER')
      !$omp target teams num_teams(2) private(w)
      !$omp parallel num_threads(8) private(k)
      k = omp_get_thread_num() + 1
      ! BARRIER-DAG: error: data race on 'w'
      ! BARRIER-DAG: races.f90:[[@LINE+3]]:
      ! BARRIER-DAG: races.f90:[[@LINE+3]]:
      ! BARRIER-DAG: note: put a barrier between the two
      w(k) = k
      b(8 * omp_get_team_num() + k) = w(9 - k)
      !$omp end parallel
      !$omp end target teams
    case ('PARTIAL')
      ! The second region has fewer threads than its team, and so barriers of another kind.
      !$omp target
      !$omp parallel num_threads(64)
      b(omp_get_thread_num() + 1) = 0
      !$omp end parallel
      !$omp parallel num_threads(2)
      !$omp barrier
      ! PARTIAL: error: data race on 'a'
      if (omp_get_thread_num() == 0) a(1) = -1
      if (omp_get_thread_num() == 1) b(1) = a(1)
      !$omp barrier
      !$omp end parallel
      !$omp end target
    case ('NAMES')
      !$omp target parallel num_threads(2) map(total)
      if (omp_get_thread_num() == 0) then
        !$omp critical (one)
        ! NAMES: error: data race on 'total'
        total = total + 1
        !$omp end critical (one)
      else
        !$omp critical (other)
        total = total + 2
        !$omp end critical (other)
      end if
      !$omp end target parallel
    case ('RELAXED')
      ! The flag comes after the data every time, but nothing says that it must.
      !$omp target parallel num_threads(2) map(flag) private(seen)
      if (omp_get_thread_num() == 0) then
        a(1) = -1
        !$omp atomic write
        flag = 1
      else
        do
          !$omp atomic read
          seen = flag
          if (seen == 1) exit
        end do
        ! RELAXED: races.f90:[[@LINE+1]]:{{[0-9]+}}: error: data race on 'a': nothing orders this read and the write at {{.*}}races.f90:[[@LINE-9]]:
        b(1) = a(1)
      end if
      !$omp end target parallel
    case ('GLOBAL')
      !$omp target teams distribute parallel do
      do i = 1, n
        call count_call()
      end do
    case ('HEAP')
      ! The array is too large for team memory.
      !$omp target
      block
        real :: large(20000)
        !$omp parallel do
        do i = 1, n
          ! HEAP: races.f90:[[@LINE+1]]:{{[0-9]+}}: error: data race on 'large'
          large(i / 2 + 1) = i
        end do
        b(1) = large(m)
      end block
      !$omp end target
    case ('SAME')
      found = .false.
      !$omp target teams distribute parallel do map(found)
      do i = 1, n
        ! SAME: races.f90:[[@LINE+2]]:{{[0-9]+}}: warning: data race on 'found'
        ! SAME: note: the write stores the value that is there
        if (a(i) > 9) found = .true.
      end do
    case ('SCALAR')
      do k = 1, 2
        !$omp target teams distribute parallel do
        do i = 1, n
          ! SCALAR: races.f90:[[@LINE+3]]:{{[0-9]+}}: warning: 't' is shared, but several threads assign it here
          ! SCALAR: note: so is 'j' in line [[@LINE+3]]
          ! SCALAR: note: add 'private(t, j)'
          t = 2 * a(i)
          j = i
          b(j) = t * t
        end do
      end do
      if (any(b /= 4 * a**2)) error stop
      !$omp target teams distribute
      do i = 1, n
        ! SCALAR-NOT: 't'
        ! SCALAR: races.f90:[[@LINE+2]]:{{[0-9]+}}: warning: 'total' is shared
        ! SCALAR: add a 'reduction' of total
        total = total + a(i)
      end do
    end select
  end subroutine
end module

program races
  use racy
  implicit none
  character(16) :: which
  real :: a(n), b(n)
  integer :: i

  call get_command_argument(1, which)
  a = [(i, i = 1, n)]
  b = 0.25
  call run(trim(which), a, b, 8)
end program
