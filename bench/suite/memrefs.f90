! Times the kernels of memrefs.mlir, on the data of their Fortran forms.
program memrefs
  use harness
  implicit none
  ! A memref is passed as its address twice, an offset, its sizes and its strides.
  interface
    subroutine memref_triad(a, a_, a0, an, as, b, b_, b0, bn, bs, c, c_, c0, cn, cs) bind(c)
      real(8) :: a(*), a_(*), b(*), b_(*), c(*), c_(*)
      integer(8), value :: a0, an, as, b0, bn, bs, c0, cn, cs
    end subroutine
    subroutine memref_jacobi_2d(u, u_, u0, um, un, ur, us, v, v_, v0, vm, vn, vr, vs) bind(c)
      real(8) :: u(*), u_(*), v(*), v_(*)
      integer(8), value :: u0, um, un, ur, us, v0, vm, vn, vr, vs
    end subroutine
    subroutine memref_matrix_product(a, a_, a0, am, an, ar, as, b, b_, b0, bm, bn, br, bs, &
                                     c, c_, c0, cm, cn, cr, cs) bind(c)
      real(8) :: a(*), a_(*), b(*), b_(*), c(*), c_(*)
      integer(8), value :: a0, am, an, ar, as, b0, bm, bn, br, bs, c0, cm, cn, cr, cs
    end subroutine
  end interface
  real(8), allocatable :: a(:), b(:), c(:)
  integer(8) :: n

  call start()
  if (wanted('triad')) then
    n = elements
    b = noise(elements, 1); c = noise(elements, 2); a = 0*b
    !$omp target data map(to:b, c) map(from:a)
    do while (timing())
      call memref_triad(a, a, 0_8, n, 1_8, b, b, 0_8, n, 1_8, c, c, 0_8, n, 1_8)
    end do
    !$omp end target data
    call report(digest(a, size(a)), 24d0*n, 2d0*n)
  end if
  if (wanted('jacobi_2d')) then
    n = side
    b = noise(side**2, 1); a = 0*b
    !$omp target data map(to:b) map(tofrom:a)
    do while (timing())
      call memref_jacobi_2d(b, b, 0_8, n, n, n, 1_8, a, a, 0_8, n, n, n, 1_8)
    end do
    !$omp end target data
    call report(digest(a, size(a)), 16d0*n**2, 4d0*n**2)
  end if
  if (wanted('matrix_product')) then
    n = min(side, 700)
    a = noise(int(n**2), 1); b = noise(int(n**2), 2); c = 0*a
    !$omp target data map(to:a, b) map(from:c)
    do while (timing())
      call memref_matrix_product(a, a, 0_8, n, n, n, 1_8, b, b, 0_8, n, n, n, 1_8, &
                                 c, c, 0_8, n, n, n, 1_8)
    end do
    !$omp end target data
    call report(digest(c, size(c)), 24d0*n**2, 2d0*n**3)
  end if
end program
