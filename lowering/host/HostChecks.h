#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Has host code tell `sim` of each access to memory that may be mapped, with its source line, so
/// that a missing `target update` can be found.
///
///   %v = load %p                         call @access(Read, %p, 8)
///                                        %v = load %p
///   store %v, %q                 =>      store %v, %q
///                                        call @access(Write, %q, 8)
///   call @mpi_recv_(%r, ...)             call @mpi_recv_(%r, ...)
///                                        call @access(Expose, %r, 1)
///
/// Fortran's runtime is taken to access the elements of the descriptors that it is given. The
/// module must have debug locations. SimAbi.h lists the calls.
void insertHostChecks(llvm::Module &module);

} // namespace ompjit::lowering
