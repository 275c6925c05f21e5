! Neighbouring fields are loaded together and stored together. A field that is stored and then read
! again must not have its store move down while its load moves up.
module records
  implicit none
  type point
    real(8) :: stress(6), strain
  end type
contains
  pure subroutine update(load, one)
    !$omp declare target
    real(8), intent(in) :: load(:)
    type(point), intent(inout) :: one
    real(8) :: deviator(6), mean
    mean = sum(one%stress(1:3))
    deviator(1:3) = one%stress(1:3) - mean + load(1:3)
    deviator(4:6) = one%stress(4:6) + load(4:6)
    if (mean > 100) deviator = deviator/mean**nint(load(1) - load(2) + 1)
    one%stress = deviator
    one%stress(1:3) = one%stress(1:3) + mean
    one%strain = one%strain + mean
  end subroutine

  subroutine update_all(loads, old, new)
    real(8), intent(in) :: loads(:, :, :)
    type(point), intent(in) :: old(:, :)
    type(point), intent(out) :: new(:, :)
    integer :: e, g
    !$omp target teams distribute parallel do
    do e = 1, size(old, 2)
      do g = 1, size(old, 1)
        new(g, e) = old(g, e)
        call update(loads(:, g, e), new(g, e))
      end do
    end do
  end subroutine
end module

program lane_record_updates
  use records
  implicit none
  integer, parameter :: points = 8, elements = 100
  type(point) :: old(points, elements), new(points, elements)
  real(8) :: loads(6, points, elements)
  integer :: e, g, k

  do e = 1, elements
    do g = 1, points
      old(g, e) = point([(e + g*k, k=1, 6)], g)
      loads(:, g, e) = [(e + k, k=1, 6)]
    end do
  end do
  call update_all(loads, old, new)
  do e = 1, elements
    do g = 1, points
      if (any(new(g, e)%stress /= old(g, e)%stress + loads(:, g, e))) stop 1
      if (new(g, e)%strain /= 3*e + 7*g) stop 2
    end do
  end do
  print '(a)', 'ok'
end program
