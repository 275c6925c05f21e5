c     Rewritten directives in fixed form, where statements lose their blanks.
      program fixed
      integer i, j, n, top, a(10)
      top = 0
      n = 0
c$omp parallel loop reduction(+:n)
c$omp& collapse(2)
      do 10 j = 1, 10
      do 10 i = 1, j
   10 n = n + 1
c$omp target parallel do map(top)
      do 20 i = 1, 10
        a(i) = i
        if (i .gt. 7) cycle
c$omp atomic compare
        if (top .lt. a(i)) top = a(i)
   20 continue
c$omp metadirective when(user={condition(n .gt. 9)}: parallel do)
      do i = 1, 10
        a(i) = a(i) + 1
      end do
      if (n .ne. 55 .or. top .ne. 7 .or. sum(a) .ne. 65) stop 1
      print '(a)', 'ok'
      end
