! Weather physics: five kinds of water exchange mass implicitly. The scarcest kind is limited first.
#include "../forms.h"
module cloud_scheme
  implicit none
  integer, parameter :: kinds = 5
contains
  subroutine cloud_column(i, width, levels, fall, t, water, tendency)
    !$omp declare target
    integer, value :: i, width, levels
    real(8), intent(in) :: fall(kinds), t(width, levels), water(width, levels, kinds)
    real(8), intent(out) :: tendency(width, levels, kinds)
    real(8) :: rate(kinds, kinds), system(kinds, kinds), ratio(kinds), q(kinds), from_above(kinds), least
    integer :: k, m, n, order(kinds)
    logical :: waiting(kinds)
    from_above = 0
    do k = 1, levels
      rate = 0
      if (t(i, k) > 273) then
        rate(3, 4) = 0.02d0*(t(i, k) - 273)
        rate(1, 2) = 0.5d0
      else
        rate(2, 1) = 0.1d0*exp(0.03d0*(273 - t(i, k)))
        rate(4, 2) = 0.3d0*(1 - exp(-(water(i, k, 2)/4d-4)**2))
      end if
      if (water(i, k, 1) > 2d-4) rate(3, 1) = 4d4*water(i, k, 1)**1.47d0
      rate(5, 3) = 0.05d0; rate(1, 5) = 0.2d0; rate(2, 5) = 0.1d0
      do m = 1, kinds
        q(m) = water(i, k, m) + from_above(m)
        ratio(m) = q(m)/max(q(m), 1d-3*sum(rate(:, m)))*(1 - 1d-3*m)
      end do
      waiting = .true.
      do m = 1, kinds
        least = huge(least)
        do n = 1, kinds
          if (waiting(n) .and. ratio(n) < least) then
            order(m) = n; least = ratio(n)
          end if
        end do
        waiting(order(m)) = .false.
      end do
      do m = 1, kinds
        do n = 1, kinds
          rate(n, order(m)) = rate(n, order(m))*ratio(order(m))
          if (rate(n, order(m)) > 0) ratio(n) = min(1d0, ratio(n) + 0.1d0*rate(n, order(m)))
        end do
      end do
      system = -rate
      do m = 1, kinds
        system(m, m) = 1 + fall(m) + sum(rate(:, m))
      end do
      do n = 1, kinds - 1
        do m = n + 1, kinds
          system(m, n) = system(m, n)/system(n, n)
          system(m, n + 1:) = system(m, n + 1:) - system(m, n)*system(n, n + 1:)
          q(m) = q(m) - system(m, n)*q(n)
        end do
      end do
      do m = kinds, 1, -1
        q(m) = (q(m) - dot_product(system(m, m + 1:), q(m + 1:)))/system(m, m)
      end do
      from_above = fall*q
      tendency(i, k, :) = q - water(i, k, :)
    end do
  end subroutine

  subroutine clouds(width, levels, blocks, fall, t, water, tendency)
    integer, intent(in) :: width, levels, blocks
    real(8), intent(in) :: fall(kinds), t(width, levels, blocks), water(width, levels, kinds, blocks)
    real(8), intent(out) :: tendency(width, levels, kinds, blocks)
    integer :: b, i
    !$omp PARALLEL_BLOCKS
    do b = 1, blocks
      BLOCK_LOOP()
      do i = 1, width
        call cloud_column(i, width, levels, fall, t(:, :, b), water(:, :, :, b), tendency(:, :, :, b))
      end do
    end do
  end subroutine
end module

program main
  use problem
  use cloud_scheme
  implicit none
  real(8), allocatable :: t(:, :, :), water(:, :, :, :), tendency(:, :, :, :)
  real(8) :: fall(kinds) = [0d0, 0.05d0, 0.9d0, 0.3d0, 0d0]
  call begin('cloud_species')
  allocate (t(32, 30, scaled(4, 1)), water(32, 30, kinds, scaled(4, 1)))
  allocate (tendency, mold=water)
  call fill(t, 240d0, 290d0); call fill(water, 1d-6, 8d-4)
  TARGET_ONLY(target data map(to:fall, t, water) map(from:tendency))
  do while (timing())
    call clouds(size(t, 1), size(t, 2), size(t, 3), fall, t, water, tendency)
  end do
  TARGET_ONLY(end target data)
  call check(tendency)
  call finish()
end program
