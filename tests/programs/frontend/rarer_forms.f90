! SCOPE, dummy procedures in kernels, task reductions by name, and clauses beside reshaped nests.
module peaks
  implicit none
  private
  public :: peak, highest, doubled
  type peak
    integer :: height = -1
  end type
  !$omp declare reduction(highest: peak: omp_out%height = max(omp_out%height, omp_in%height))
contains
  integer function doubled(x)
    !$omp declare target enter(doubled) indirect
    integer, value :: x
    doubled = 2*x
  end function
end module

program rarer_forms
  use peaks
  implicit none
  integer :: i, j, k, s, t, v(4)
  type(peak) :: top

  !$omp target teams distribute parallel do reduction(highest: top)
  do i = 1, 9
    top%height = max(top%height, mod(3*i, 10))
  end do
  if (top%height /= 9) error stop 1

  s = 1
  !$omp parallel num_threads(3)
  !$omp scope reduction(+: s) private(t)
  t = 2
  s = s + t
  !$omp end scope
  !$omp end parallel
  if (s /= 7) error stop 2

  call apply(doubled)
  if (any(v /= [2, 4, 6, 8])) error stop 3

  !$omp taskgroup task_reduction(max: s)
  do i = 6, 9
    !$omp task in_reduction(max: s)
    s = max(s, i)
    !$omp end task
  end do
  !$omp end taskgroup
  if (s /= 9) error stop 4

  i = 0
  !$omp simd collapse(2)
  do j = 1, 2
    do i = j, 2
      v(i + 2*(j - 1)) = 0
    end do
  end do
  if (i /= 3 .or. j /= 3 .or. sum(v) /= 6) error stop 5

  k = 0
  !$omp target simd linear(k)
  do i = 1, 4
    k = k + 1
  end do
  if (k /= 4) error stop 6

  !$omp target teams distribute parallel do collapse(2) lastprivate(k) private(t)
  do j = 1, 6
    t = 10*j
    do i = 1, 3
      k = t + i
    end do
  end do
  if (k /= 63) error stop 7

  !$omp target defaultmap(none) map(from: v)
  do i = 1, 4
    v(i) = i
  end do
  !$omp end target
  if (sum(v) /= 10) error stop 8
contains
  subroutine apply(f)
    procedure(doubled) :: f
    !$omp target teams distribute parallel do map(from: v)
    do i = 1, 4
      v(i) = f(i)
    end do
  end subroutine
end program
