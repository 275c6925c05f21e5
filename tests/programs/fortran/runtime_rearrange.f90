! The intrinsics that rearrange arrays and strings give the same on the device as on the host.
module rearrange
  implicit none
contains
  subroutine put(out, n, values)
    !$omp declare target
    integer :: out(:), n
    integer, intent(in) :: values(:)
    out(n + 1:n + size(values)) = values
    n = n + size(values)
  end subroutine

  subroutine put_text(out, n, text)
    !$omp declare target
    integer :: out(:), n, i
    character(*), intent(in) :: text
    call put(out, n, [len(text), (ichar(text(i:i)), i = 1, len(text))])
  end subroutine

  subroutine inquire_any(out, n, x)
    !$omp declare target
    integer :: out(:), n
    integer, intent(in) :: x(..)
    call put(out, n, [size(x), size(x, 2), shape(x), lbound(x), ubound(x)])
    call put(out, n, [merge(1, 0, is_contiguous(x))])
  end subroutine

  subroutine twice(x, count)
    !$omp declare target
    integer :: count, x(count)
    x = 2 * x
  end subroutine

  subroutine compute(k, word, dim, out, n)
    !$omp declare target
    integer, intent(in) :: k(:, :), dim
    character(*), intent(in) :: word
    integer :: out(:), n, i, square(3, 3), row(9)
    character(4) :: names(3)

    n = 0
    square = k(1:3, :)
    call put(out, n, reshape(transpose(k), [size(k)]))
    call put(out, n, pack(reshape(k, [3, 5], pad=[-1, -2], order=[3 - dim, dim]), .true.))
    call put(out, n, pack(spread(k(:, 1), dim, 3), .true.))
    call put(out, n, [spread(dim, 1, 2), cshift(k(:, 1), -5), eoshift(k(1, :), 1, 9)])
    call put(out, n, pack(cshift(square, [1, -1, 7], dim), .true.))
    call put(out, n, pack(eoshift(square, [1, -2, 5], [7, 8, 9], dim) + eoshift(square, 1), .true.))
    call put(out, n, [pack(k, k > 3), pack(k(:, 1), k(:, 1) > 3, [9, 8, 7, 6, 5])])
    call put(out, n, pack(unpack([(i, i = 1, 12)], k > 2, -k), .true.))
    call put(out, n, [transfer(word(1:8), [0]), transfer(k(::2, 1), 0, 2), transfer(1.5, 0)])
    call inquire_any(out, n, k(::dim, :))

    row = [(i * i, i = 1, 9)]
    row(9:1:-1) = row
    row(2:) = row(:8)
    call twice(row(::2), 5)
    forall (i = 1:3) square(i, :i) = square(:i, 4 - i)
    call put(out, n, [row, pack(square, .true.)])

    call put(out, n, [index(word, 'an'), index(word, 'an', .true.), index(word, 'x'), &
                      scan(word, 'nb'), verify(word, ' b'), verify(word, ' a', .true.), &
                      len_trim(word), merge(1, 0, [word < ' bb', word == '  banana', word > ''])])
    call put_text(out, n, trim(word) // adjustl(word) // adjustr(word) // repeat(word(3:4), dim))
    names = word(3:5)
    names(2:3) = [character(6) :: word, 'kiwi']
    names = eoshift(names, dim - 1)
    call put_text(out, n, names(1) // names(2) // names(3))
  end subroutine
end module

program runtime_rearrange
  use rearrange
  implicit none
  integer :: k(4, 3), want(400), got(400), i, dim, wanted, given
  character(10) :: word

  k = reshape([(mod(5 * i, 7), i = 1, 12)], shape(k))
  word = '  banana'
  do dim = 1, 2
    call compute(k, word, dim, want, wanted)
    !$omp target map(to: k, word) map(from: got, given)
    call compute(k, word, dim, got, given)
    !$omp end target
    if (given /= wanted) stop 1
    do i = 1, wanted
      if (got(i) == want(i)) cycle
      print *, 'value', i, 'is', got(i), 'and not', want(i)
      stop 2
    end do
  end do
end program
