! A store to a TARGET array is seen through a pointer to it in the same iteration.
module m
contains
  subroutine run(whole, out, n, shift)
    integer :: n, shift, out(n), i
    integer, target :: whole(:)
    integer, pointer :: part(:)
    part => whole(1 + shift:)
    !$omp target data map(tofrom: whole)
    !$omp target parallel do
    do i = 1, n
      out(i) = part(i)
      whole(i + shift) = 5
      part(i) = part(i) + i
    end do
    !$omp end target data
  end subroutine
end module
program p
  use m
  integer, target :: whole(20001)
  integer :: out(20000), i
  whole = 100
  call run(whole, out, 20000, 1)
  if (any(whole(2:) /= [(5 + i, i=1, 20000)])) error stop 1
  print '(a)', 'ok'
end program
