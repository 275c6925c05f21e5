! GCC 12 runs a target region on the host if it finds no GPU, even when offloading is mandatory.
program on_device
  use omp_lib
  implicit none
  logical :: on_host
  !$omp target map(from:on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  if (on_host) error stop 'libgomp finds no GPU'
end program
