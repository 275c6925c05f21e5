! A private variant that another file's module declares, called by a new name.
program variant_from_module
  use scaling, only: grow => scale_up
  x = 1
  call grow(x)
  !$omp target teams num_teams(1) map(x)
  call grow(x)
  !$omp end target teams
  if (x /= 6) error stop 1
end program
