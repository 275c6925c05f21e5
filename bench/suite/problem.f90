! What a program with one kernel needs: its extents, its data, and the checksum of its results.
module problem
  use harness
  implicit none
  private
  public :: begin, scaled, fill, check, timing, finish

  integer(8), parameter :: modulus = 2147483647_8, multiplier = 48271_8
  integer(8) :: state = 20270104, checked = 0
  real(8) :: checksum = 0

  !> Gives each element a value between two bounds, the same on every route.
  interface fill
    module procedure fill_double, fill_single, fill_complex, fill_integer
  end interface

  !> Adds each element to a sum that changes when values change their places or their signs.
  interface check
    module procedure check_double, check_single, check_complex, check_integer
  end interface

contains
  subroutine begin(name)
    character(*), intent(in) :: name
    call start()
    if (.not. wanted(name)) stop
  end subroutine

  subroutine finish()
    call report(checksum, 0d0, 0d0)
  end subroutine

  !> An extent for this run, from its value at the size `cache`. Each of `dimensions` extents grows alike.
  integer function scaled(extent, dimensions)
    integer, intent(in) :: extent, dimensions
    scaled = max(3, nint(extent*(real(elements, 8)/elements_in_cache)**(1d0/dimensions)))
  end function

  impure elemental subroutine fill_double(value, low, high)
    real(8), intent(out) :: value
    real(8), intent(in) :: low, high
    state = mod(state*multiplier, modulus)
    value = low + (high - low)*(real(state, 8)/modulus)
  end subroutine

  impure elemental subroutine fill_single(value, low, high)
    real(4), intent(out) :: value
    real(4), intent(in) :: low, high
    real(8) :: wide
    call fill_double(wide, real(low, 8), real(high, 8))
    value = real(wide, 4)
  end subroutine

  impure elemental subroutine fill_complex(value, low, high)
    complex(8), intent(out) :: value
    real(8), intent(in) :: low, high
    real(8) :: parts(2)
    call fill_double(parts, low, high)
    value = cmplx(parts(1), parts(2), 8)
  end subroutine

  impure elemental subroutine fill_integer(value, low, high)
    integer, intent(out) :: value
    integer, intent(in) :: low, high
    state = mod(state*multiplier, modulus)
    value = low + int(mod(state, high - low + 1_8))
  end subroutine

  impure elemental subroutine check_double(value)
    real(8), intent(in) :: value
    checked = checked + 1
    checksum = checksum + (abs(value) + value/4)*(1 + mod(checked, 13_8))
  end subroutine

  impure elemental subroutine check_single(value)
    real(4), intent(in) :: value
    call check_double(real(value, 8))
  end subroutine

  impure elemental subroutine check_complex(value)
    complex(8), intent(in) :: value
    call check_double(real(value))
    call check_double(aimag(value))
  end subroutine

  impure elemental subroutine check_integer(value)
    integer, intent(in) :: value
    call check_double(real(value, 8))
  end subroutine
end module
