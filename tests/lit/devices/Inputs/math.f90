real(8) :: x = 2
!$omp target map(x)
x = exp(x)
!$omp end target
end
