! Times three kernels of bench/first on resident square arrays, whose side is the argument.
! Like kernels.cu, it prints for each: name, best microseconds, checksum, bytes moved.
program gpu_check
  use kernels
  use omp_lib
  implicit none
  character(8), parameter :: names(3) = [character(8) :: 'triad', 'dot', 'stencil']
  integer, parameter :: arrays(3) = [3, 2, 2], launches = 40
  real(8), allocatable, target :: a(:), b(:), c(:)
  real(8), pointer :: new(:, :), old(:, :)
  real(8) :: total, start, best
  character(16) :: argument
  integer :: side, i, which, launch

  call get_command_argument(1, argument)
  read (argument, *) side
  allocate (a(side**2), b(side**2), c(side**2))
  new(1:side, 1:side) => a
  old(1:side, 1:side) => b
  do i = 1, side**2
    b(i) = mod(i, 101)/101d0
    c(i) = mod(i, 97)/97d0
  end do

  !$omp target data map(to:b, c)
  do which = 1, size(names)
    a = 0; total = 0; best = huge(best)
    !$omp target data map(tofrom:a)
    do launch = 1, launches
      start = omp_get_wtime()
      select case (which)
      case (1); call triad(a, b, c, 3d0)
      case (2); call dot(b, c, total)
      case (3); call jacobi(old, new, side)
      end select
      best = min(best, omp_get_wtime() - start)
    end do
    !$omp end target data
    print '(a8, f14.2, es24.14, es14.6)', names(which), best*1d6, sum(a) + total, 8d0*arrays(which)*size(a)
  end do
  !$omp end target data
end program
