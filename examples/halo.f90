! A five-point stencil whose columns are shared out among MPI ranks. Each rank keeps its part on its
! own device, and only the edge columns travel at each step.
program halo
  use mpi
  implicit none
  integer, parameter :: n = 64, steps = 40
  real(8), allocatable :: old(:, :), new(:, :)
  real(8) :: sums(n)
  integer :: rank, ranks, left, right, first, last, step, i, j, error

  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  if (ranks > n) error stop 'there are more ranks than columns'
  left = merge(rank - 1, mpi_proc_null, rank > 0)
  right = merge(rank + 1, mpi_proc_null, rank < ranks - 1)
  first = rank*n/ranks + 1
  last = (rank + 1)*n/ranks

  allocate (old(0:n + 1, first - 1:last + 1), source=0d0)
  do concurrent(i=1:n, j=first:last)
    old(i, j) = mod(i*i + 3*j, 17)
  end do
  new = old

  !$omp target data map(tofrom: old) map(to: new)
  do step = 1, steps, 2
    call advance(old, new)
    call advance(new, old)
  end do
  !$omp end target data

  ! One rank adds to each column's sum, so the order of additions does not depend on the ranks.
  sums = 0
  sums(first:last) = sum(old(1:n, first:last)**2, dim=1)
  call mpi_allreduce(mpi_in_place, sums, n, mpi_double_precision, mpi_sum, mpi_comm_world, error)
  if (rank == 0) print '(a, f0.8)', 'norm: ', sqrt(sum(sums))
  call mpi_finalize(error)

contains

  subroutine advance(from, to)
    real(8), intent(inout) :: from(0:n + 1, first - 1:last + 1), to(0:n + 1, first - 1:last + 1)
    integer :: i, j

    !$omp target update from(from(:, first:first))
    !$omp target update from(from(:, last:last))
    call exchange(from(:, first), left, from(:, last + 1), right)
    call exchange(from(:, last), right, from(:, first - 1), left)
    !$omp target update to(from(:, first - 1:first - 1)) if(left /= mpi_proc_null)
    !$omp target update to(from(:, last + 1:last + 1)) if(right /= mpi_proc_null)

    !$omp target teams distribute parallel do collapse(2)
    do j = first, last
      do i = 1, n
        to(i, j) = (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))/4
      end do
    end do
  end subroutine

  subroutine exchange(edge, receiver, ghost, sender)
    real(8), intent(in) :: edge(0:n + 1)
    real(8), intent(inout) :: ghost(0:n + 1)
    integer, intent(in) :: receiver, sender

    call mpi_sendrecv(edge, n + 2, mpi_double_precision, receiver, 0, &
                      ghost, n + 2, mpi_double_precision, sender, 0, &
                      mpi_comm_world, mpi_status_ignore, error)
  end subroutine
end program
