! Sizes, data and timing for the suite. A program takes a size and, optionally, one kernel's name, the
! fewest launches to time, and the fewest seconds to spend on those after the first.
! For each kernel it prints: name, best microseconds, checksum, bytes moved, operations, elements.
module harness
  implicit none
  private
  public :: start, wanted, timing, launching, report, noise, digest, elements, side, edge, elements_in_cache

  integer, parameter :: elements_in_cache = 32768
  integer :: fewest_launches = 3
  real(8) :: fewest_seconds = 0.25d0

  !> A kernel's arrays hold about this many values: as a line, a square or a cube.
  integer, protected :: elements, side, edge
  character(32) :: only, current
  integer :: launches = 0
  real(8) :: best, spent, began

contains
  subroutine start()
    character(32) :: size_name, count, seconds
    call get_command_argument(1, size_name)
    call get_command_argument(2, only)
    call get_command_argument(3, count)
    call get_command_argument(4, seconds)
    if (seconds == '') seconds = '0'
    if (count /= '') then
      read (count, *) fewest_launches
      read (seconds, *) fewest_seconds
    end if
    select case (size_name)
    case ('tiny'); elements = 1024
    case ('cache'); elements = elements_in_cache
    case ('odd'); elements = 200003
    case ('large'); elements = 32*elements_in_cache
    case ('memory'); elements = 16000000
    case default; error stop 'the size is tiny, cache, odd, large or memory'
    end select
    side = nint(sqrt(real(elements, 8)))
    edge = nint(elements**(1d0/3))
  end subroutine

  logical function wanted(name)
    character(*), intent(in) :: name
    wanted = only == '' .or. only == name
    current = name
    launches = 0; spent = 0; best = huge(best)
  end function

  !> In seconds. `omp_get_wtime` may count only whole microseconds.
  real(8) function now()
    integer(8) :: ticks, rate
    integer(8), save :: first = -1
    call system_clock(ticks, rate)
    if (first < 0) first = ticks
    now = real(ticks - first, 8)/rate
  end function

  !> The condition of a loop around one launch.
  logical function timing()
    real(8) :: took
    if (launches > 0) then
      took = now() - began
      best = min(best, took)
      if (launches > 1) spent = spent + took
    end if
    timing = launches < fewest_launches .or. spent < fewest_seconds
    launches = launches + 1
    began = now()
  end function

  !> `wanted` and `timing` in one, for kernels that share their data.
  logical function launching(name)
    character(*), intent(in) :: name
    launching = launches > 0 .and. name == current
    if (.not. launching) launching = wanted(name)
    if (launching) launching = timing()
  end function

  !> Prints nothing for a kernel that was not wanted.
  subroutine report(checksum, bytes, operations)
    real(8), intent(in) :: checksum, bytes, operations
    if (launches == 0) return
    print '(a24, f14.3, es24.14, 2es12.4, i10)', current, best*1d6, checksum, bytes, operations, elements
  end subroutine

  !> Values in (0, 1) with no short period, the same on every route.
  function noise(count, seed) result(values)
    integer, intent(in) :: count, seed
    real(8), allocatable :: values(:)
    integer(8) :: i, mixed
    allocate (values(count))
    do i = 1, count
      mixed = iand((i + seed*7919_8)*40503_8, 1048575_8)
      values(i) = (iand(mixed*mixed/64 + i, 65535_8) + 0.5d0)/65536
    end do
  end function

  !> A sum that changes when values change places.
  real(8) function digest(values, count)
    integer, intent(in) :: count
    real(8), intent(in) :: values(count)
    integer :: i
    digest = 0
    do i = 1, count
      digest = digest + abs(values(i))*(1 + iand(i, 15))
    end do
  end function
end module
