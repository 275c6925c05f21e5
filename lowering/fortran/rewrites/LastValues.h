#pragma once

#include "lowering/fortran/Rewrites.h"

namespace ompjit::fortran {

/// Takes the `lastprivate` variables other than indices off a collapsed nest whose inner loops may
/// be empty. The iteration after which a search finds no other stores its copies.
///
///   do i = 1, n                     do i = 1, n
///     do j = i + 1, n                 do j = i + 1, n
///       t = f(i, j)          =>         t_1 = f(i, j)
///     end do                          end do
///   end do                            if (that loop ran, and does for no later i) t = t_1
///                                   end do
///
/// The search mostly ends at its first step. The nest is no longer perfect, so its innermost loop
/// must not be shared. False, with no edit, if there is no such variable or one cannot be copied.
bool storeLastValuesOfTriangle(const Construct &construct, const Outline &outline, Edits &edits);

} // namespace ompjit::fortran
