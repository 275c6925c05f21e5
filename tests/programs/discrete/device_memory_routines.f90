! OpenMP's memory routines and device queries, with a copy between two devices where there are two.
program device_memory_routines
  use omp_lib
  use iso_c_binding
  implicit none
  integer(c_size_t), parameter :: zero = 0, bytes = 4 * 24
  integer(c_int), target :: a(6, 4), b(6, 4), part(3, 2)
  integer(c_int), pointer :: view(:)
  type(c_ptr) :: memory, other
  integer :: host, here, there, number, i

  host = omp_get_initial_device()
  here = omp_get_default_device()
  there = omp_get_num_devices() - 1
  if (host /= omp_get_num_devices() .or. omp_get_device_num() /= host .or. here == host) stop 1
  !$omp target device(there) map(from: number)
  number = omp_get_device_num()
  !$omp end target
  if (number /= there) stop 2
  call omp_set_default_device(host)
  !$omp target map(from: number)
  number = merge(1, 0, omp_is_initial_device())
  !$omp end target
  if (number /= 1 .or. omp_get_default_device() /= host) stop 3
  call omp_set_default_device(here)

  a = reshape([(i, i = 1, 24)], [6, 4])
  memory = omp_target_alloc(bytes, here)
  other = omp_target_alloc(bytes, there)
  if (omp_target_memcpy(memory, c_loc(a), bytes, zero, zero, here, host) /= 0) stop 4
  !$omp target is_device_ptr(memory) private(view)
  call c_f_pointer(memory, view, [24])
  view = -view
  !$omp end target
  if (omp_target_memcpy(other, memory, bytes, zero, zero, there, here) /= 0) stop 5
  if (omp_target_memcpy(c_loc(b), other, bytes, zero, zero, host, there) /= 0) stop 6
  if (any(b /= -a)) stop 7

  if (omp_target_memcpy_rect(c_loc(part), memory, 4_c_size_t, 2, [2_c_size_t, 3_c_size_t], &
        [zero, zero], [1_c_size_t, 2_c_size_t], [2_c_size_t, 3_c_size_t], &
        [4_c_size_t, 6_c_size_t], host, here) /= 0) stop 8
  if (any(part /= -a(3:5, 2:3))) stop 9

  if (omp_target_associate_ptr(c_loc(a), memory, bytes, zero, here) /= 0) stop 10
  if (.not. c_associated(omp_get_mapped_ptr(c_loc(a), here), memory)) stop 11
  !$omp target update from(a)
  if (any(a /= b)) stop 12
  if (omp_target_disassociate_ptr(c_loc(a), here) /= 0) stop 13
  if (omp_target_is_present(c_loc(a), here) /= 0) stop 14

  if (c_associated(omp_target_alloc(bytes, host + 1))) stop 15
  if (omp_target_memcpy(c_loc(b), memory, bytes, zero, zero, host, host + 1) == 0) stop 16
  call omp_target_free(memory, here)
  call omp_target_free(other, there)
end program
