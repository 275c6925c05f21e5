! Dependences and task reductions that Flang alone refuses.
program task_forms
  use omp_lib
  implicit none
  integer(omp_depend_kind) :: object
  integer :: i, x, total, a(4)

  x = 0
  !$omp parallel num_threads(3)
  !$omp single
  !$omp task depend(out: x)
  x = 1
  !$omp end task
  !$omp taskwait depend(in: x)
  if (x /= 1) error stop 1
  !$omp depobj(object) depend(inout: x)
  !$omp task depend(inout: x)
  x = 3*x
  !$omp end task
  !$omp target map(x) depend(depobj: object) nowait
  x = x + 1
  !$omp end target
  !$omp depobj(object) destroy
  do i = 1, 4
    !$omp task depend(in: x) depend(out: a(i)) firstprivate(i)
    a(i) = x*i
    !$omp end task
  end do
  !$omp task depend(iterator(k = 1:4), in: a(k))
  total = sum(a)
  !$omp end task
  !$omp end single
  !$omp end parallel
  if (total /= 40) error stop 2

  !$omp parallel reduction(task, +: total) num_threads(3)
  !$omp single
  !$omp taskloop in_reduction(+: total)
  do i = 1, 10
    total = total + i
  end do
  !$omp target in_reduction(+: total)
  total = total + 5
  !$omp end target
  !$omp end single
  !$omp end parallel
  if (total /= 100) error stop 3

  !$omp parallel do reduction(task, +: total)
  do i = 1, 10
    total = total + 1
    !$omp task in_reduction(+: total)
    total = total + i
    !$omp end task
  end do
  if (total /= 165) error stop 4
  print '(a)', 'ok'
end program
