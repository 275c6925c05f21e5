! A user's program is timed, checked and reported. Its names stay text in JSON and HTML.
! RUN: rm -rf %t && mkdir %t && cp %s "%t/it's a.f90"
! RUN: ompjit bench "%t/it's a.f90" --device cpu --no-peers --json %t/out.json --html %t/out.html \
! RUN:   | FileCheck %s
! RUN: FileCheck %s --check-prefix=JSON < %t/out.json
! RUN: FileCheck %s --check-prefix=HTML < %t/out.html
! RUN: not ompjit bench "%t/it's a.f90" --device cpu --no-peers --kernel absent 2>&1 \
! RUN:   | FileCheck %s --check-prefix=ABSENT

! CHECK: | <b>"sum" | fixed | {{[0-9]+}} | 2.50 | - | - | equal |
! JSON: "name": "<b>\"sum\"",
! JSON: "valid": true
! JSON: "checksum": 5050.0
! HTML-NOT: <b>
! HTML: &#60;b&#62;&#34;sum&#34;
! HTML-NOT: <b>
! ABSENT: error: no kernel matches the request
program own
  integer :: i, total
  total = 0
  !$omp target teams distribute parallel do reduction(+:total) map(tofrom:total)
  do i = 1, 100
    total = total + i
  end do
  print '(a, f6.1, i8)', '<b>"sum"', 2.5, total
end program
