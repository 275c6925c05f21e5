! omp_target_memset, and a block of omp_target_memcpy_rect that goes to the device, across it and
! back, between arrays of three shapes.
program fills_and_rectangles
  use iso_c_binding
  use omp_lib
  implicit none
  ! In C's order, the last dimension being the contiguous one.
  integer(c_size_t), parameter :: volume(3) = [2, 5, 3]
  integer(c_size_t), parameter :: small(3) = [3, 6, 4], wide(3) = [2, 7, 9], deep(3) = [4, 8, 5]
  integer(c_size_t), parameter :: at_small(3) = [1, 0, 1], at_wide(3) = [0, 2, 4], at_deep(3) = [2, 1, 0]
  integer, target :: given(4, 6, 3), taken(4, 6, 3), whole(5, 8, 4), expected(5, 8, 4)
  type(c_ptr) :: first, second
  integer :: device, host, i

  device = omp_get_default_device()
  host = omp_get_initial_device()
  given = reshape([(i, i = 1, size(given))], shape(given))
  taken = 0
  first = omp_target_alloc(4*product(wide), device)
  second = omp_target_alloc(4*product(deep), device)
  if (.not. c_associated(omp_target_memset(second, 255, 4*product(deep), device), second)) &
    error stop 'the result of a fill'

  if (omp_target_memcpy_rect(first, c_loc(given), 4_c_size_t, 3, volume, at_wide, at_small, wide, &
                             small, device, host) /= 0) error stop 'to the device'
  if (omp_target_memcpy_rect(second, first, 4_c_size_t, 3, volume, at_deep, at_wide, deep, wide, &
                             device, device) /= 0) error stop 'within the device'
  if (omp_target_memcpy_rect(c_loc(taken), second, 4_c_size_t, 3, volume, at_small, at_deep, small, &
                             deep, host, device) /= 0) error stop 'from the device'
  if (any(taken(2:, :5, 2:) /= given(2:, :5, 2:)) .or. count(taken /= 0) /= product(volume)) &
    error stop 'the block'

  if (omp_target_memcpy(c_loc(whole), second, 4*product(deep), 0_c_size_t, 0_c_size_t, host, &
                        device) /= 0) error stop 'the whole'
  expected = -1
  expected(:3, 2:6, 3:) = given(2:, :5, 2:)
  if (any(whole /= expected)) error stop 'what lies around the block'
  call omp_target_free(first, device)
  call omp_target_free(second, device)
end program
