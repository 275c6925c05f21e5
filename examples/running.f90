! Numbers the elements that each thread meets, so its iterations must keep their order.
subroutine number(place, n)
  integer :: n, place(n)
  integer :: seen, i

  seen = 0
  !$omp target teams distribute parallel do firstprivate(seen)
  do i = 1, n
    seen = seen + merge(1, 0, place(i) > 0)
    place(i) = seen
  end do
end subroutine
