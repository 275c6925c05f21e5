! The directives of the suite, so that each kernel is written once and built in three forms:
!   by default   target regions, as a port to GPUs has them;
!   -DHOST       `parallel do` on the outer loop alone, as CPU codes have it;
!   -DHOST_SIMD  the same, with `simd` on the loop that an author would vectorise.
!
! PARALLEL_LOOP is for a single loop that may have `simd`, PARALLEL_OUTER for one that gets none, and
! PARALLEL_NEST for independent loops. PARALLEL_BLOCKS gives each iteration to a team, whose threads
! share the loops marked BLOCK_LOOP or BLOCK_NEST. Those two and SIMD stand for whole lines.
! The host forms map no data: they drop the directives in TARGET_ONLY and the clauses in ON_TARGET.
#if defined(HOST) || defined(HOST_SIMD)
#define PARALLEL_OUTER parallel do
#define PARALLEL_NEST(depth) parallel do
#define PARALLEL_BLOCKS parallel do
#define BLOCK_NEST(depth, clauses)
#define TARGET_ONLY(directive)
#define ON_TARGET(clauses)
#else
#define PARALLEL_OUTER target teams distribute parallel do
#define PARALLEL_NEST(depth) target teams distribute parallel do collapse(depth)
#define PARALLEL_BLOCKS target teams distribute
#define BLOCK_NEST(depth, clauses) !$omp parallel do collapse(depth) clauses
#define TARGET_ONLY(directive) !$omp directive
#define ON_TARGET(clauses) clauses
#endif

#if defined(HOST_SIMD)
#define PARALLEL_LOOP parallel do simd
#define BLOCK_LOOP(clauses) !$omp simd clauses
#define SIMD(clauses) !$omp simd clauses
#elif defined(HOST)
#define PARALLEL_LOOP parallel do
#define BLOCK_LOOP(clauses)
#define SIMD(clauses)
#else
#define PARALLEL_LOOP target teams distribute parallel do
#define BLOCK_LOOP(clauses) !$omp parallel do clauses
#define SIMD(clauses)
#endif
