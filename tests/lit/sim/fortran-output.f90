! A kernel's output reads as the host's would, and keeps its place among the host's.
! RUN: ompjit run %s --device cpu > %t.cpu
! RUN: ompjit run %s --device sim > %t.sim
! RUN: diff %t.cpu %t.sim
! RUN: FileCheck %s < %t.sim
program output
  implicit none
  integer :: i, grid(3, 2)
  character(5) :: words(2)

  grid = reshape([(i, i = 1, 6)], [3, 2])
  words = ['alpha', 'beta ']
  ! CHECK: before
  print *, 'before'
  !$omp target
  print *, 1_1, 2_2, 3, 4_8, 1.5, 2.5d0, (1., 2.), (3d0, 4d0), .true., 'text'
  print *, grid(3:1:-2, :), words, grid(:, 1) > 1, grid(:, 2:1)
  ! CHECK: 1,5 +6
  write(*, '(f4.1, 1x, i0)', decimal='comma', sign='plus') 1.5, grid(3, 2)
  write(*, '(a)', advance='no') 'no line'
  flush(6)
  !$omp end target
  ! CHECK-NEXT: no line break
  print '(a)', ' break'

  ! Statements of many threads do not mix.
  ! CHECK-COUNT-100: {{^}}whole 1 2 3 line{{$}}
  !$omp target teams distribute parallel do
  do i = 1, 100
    print '(a, 3i2, a)', 'whole', grid(1, 1), grid(2, 1), grid(3, 1), ' line'
  end do
  ! CHECK-NEXT: after
  print *, 'after'
end program
