module scaling
  private
  public :: scale_up
contains
  subroutine scale_in_teams(x)
    !$omp declare target
    x = 3*x
  end subroutine
  subroutine scale_up(x)
    !$omp declare variant(scale_in_teams) match(construct={target, teams})
    !$omp declare target
    x = 2*x
  end subroutine
end module
