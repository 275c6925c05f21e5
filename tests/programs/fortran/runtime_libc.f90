! libc's memory and string functions, called by many threads at once. Freed blocks are used again,
! so `calloc` must clear them.
module libc
  use iso_c_binding
  implicit none
  interface
    type(c_ptr) function calloc(count, size) bind(c)
      import
      integer(c_size_t), value :: count, size
    end function
    subroutine free(block) bind(c)
      import
      type(c_ptr), value :: block
    end subroutine
    type(c_ptr) function memset(to, byte, count) bind(c)
      import
      type(c_ptr), value :: to
      integer(c_int), value :: byte
      integer(c_size_t), value :: count
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function strcmp(a, b) bind(c)
      import
      type(c_ptr), value :: a, b
    end function
    integer(c_int) function memcmp(a, b, count) bind(c)
      import
      type(c_ptr), value :: a, b
      integer(c_size_t), value :: count
    end function
  end interface
end module

program runtime_libc
  use libc
  implicit none
  logical :: right(300)
  type(c_ptr) :: short, long
  integer(c_size_t) :: n
  integer :: i

  !$omp target teams distribute parallel do private(short, long, n) map(from: right)
  do i = 1, 300
    n = mod(37 * i, 100)
    short = memset(calloc(n + 2, 1_c_size_t), 200, n)
    long = memset(calloc(n + 2, 1_c_size_t), 200, n + 1)
    right(i) = strlen(short) == n .and. strlen(long) == n + 1 .and. strcmp(short, long) < 0 .and. &
               memcmp(short, long, n) == 0 .and. memcmp(long, short, n + 1) > 0
    call free(short)
    call free(long)
  end do
  if (.not. all(right)) stop 1
end program
