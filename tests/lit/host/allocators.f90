! An allocator can be made for the default memory space of `omp_lib`.
! RUN: ompjit run %s --device cpu | grep -x ' *T *T'
use omp_lib
use iso_c_binding
integer(omp_allocator_handle_kind) :: aligned
type(c_ptr) :: block
aligned = omp_init_allocator(omp_default_mem_space, 1, [omp_alloctrait(omp_atk_alignment, 4096)])
block = omp_alloc(100_c_size_t, aligned)
print *, c_associated(block), mod(transfer(block, 0_8), 4096_8) == 0
call omp_free(block, aligned)
call omp_destroy_allocator(aligned)
end
