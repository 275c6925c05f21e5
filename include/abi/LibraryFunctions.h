// What the functions of the C library, Fortran's runtime and OpenMP's runtime do. Every pass that
// needs to know about an external function asks here, by name. Of a function that is absent nothing
// may be assumed.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace ompjit::abi {

/// All that a call does. `errno` and floating-point flags do not count.
enum class Effect : uint8_t {
  Unknown,
  Pure,          ///< Computes its result from its arguments' values, and touches no memory.
  Arguments,     ///< Touches only memory that its arguments lead to.
  Allocates,     ///< The same, and may take blocks from the heap or give them back.
  Frees,         ///< The same, and may give blocks back to the heap.
  Reports,       ///< Prints its arguments, and changes nothing else.
  Stops,         ///< Reports, and ends the program.
  NamesThread,   ///< Tells threads or teams apart, or gives one thread a setting of its own.
  CountsThreads, ///< Tells how many threads or teams there are, or how they are nested.
  Synchronises,  ///< Makes threads wait for each other.
  Queries,       ///< Tells something that is the same for all threads, and changes nothing.
  Stateful,      ///< Uses state that its library keeps, such as a file's position.
};

struct LibraryFunction {
  enum Trait : uint16_t {
    /// A caller could tell that an earlier kernel has not ended: by a clock, by output, or because
    /// the program ends.
    Observes = 1 << 0,
    /// Follows a descriptor to its type's table, and may call the final and assignment procedures
    /// that it finds there. `effect` does not cover what those do.
    ReadsTypes = 1 << 1,
    /// Leaves the address of one argument's data in another argument.
    Associates = 1 << 2,
    /// The device library has a copy that a CPU's kernels inline.
    Inlined = 1 << 3,
    /// Of libm, and in the math library of every GPU.
    OnGpus = 1 << 4,
    /// Of libm, and a CPU has a routine that works on vectors.
    HasVectorForm = 1 << 5,
    /// Reads the floating-point flags, or may turn halting on or change the rounding mode.
    WatchesFloatingPoint = 1 << 6,
    /// Uses the descriptors that it is given, and never the values of their elements.
    ShapeOnly = 1 << 7,
  };
  static constexpr uint8_t allArguments = UINT8_MAX;

  /// Without `fortranPrefix`; for libm, that of the form for `double`. A last `*` stands for any
  /// ending.
  std::string_view name;
  Effect effect = Effect::Unknown;
  /// Bit `n` says that it may write what argument `n` leads to: a descriptor, or the data behind
  /// it.
  uint8_t written = 0;
  uint16_t traits = 0;

  constexpr bool has(Trait trait) const { return traits & trait; }
  constexpr bool onlyReads(unsigned argument) const {
    return written != allArguments && (argument >= 8 || !(written >> argument & 1));
  }
  constexpr bool isKnown() const { return effect != Effect::Unknown; }
};

constexpr std::string_view fortranPrefix = "_FortranA";

namespace library {

using enum Effect;
using enum LibraryFunction::Trait;

constexpr uint8_t none = 0, all = LibraryFunction::allArguments;
template <unsigned... argument>
constexpr uint8_t writes = (... | (1U << argument));
constexpr uint16_t vectorMath = OnGpus | HasVectorForm, typeAndShape = ReadsTypes | ShapeOnly;

// In each table the first match counts.
// clang-format off

/// These also exist with `f` and `l` at the end.
inline constexpr LibraryFunction math[] = {
  {"acos", Pure, none, vectorMath},  {"acosh", Pure, none, vectorMath},
  {"asin", Pure, none, vectorMath},  {"asinh", Pure, none, vectorMath},
  {"atan", Pure, none, vectorMath},  {"atanh", Pure, none, vectorMath},
  {"atan2", Pure, none, vectorMath}, {"cbrt", Pure, none, vectorMath},
  {"cos", Pure, none, vectorMath},   {"cosh", Pure, none, vectorMath},
  {"erf", Pure, none, vectorMath},   {"erfc", Pure, none, vectorMath},
  {"exp", Pure, none, vectorMath},   {"exp10", Pure, none, vectorMath},
  {"exp2", Pure, none, vectorMath},  {"expm1", Pure, none, vectorMath},
  {"hypot", Pure, none, vectorMath}, {"log", Pure, none, vectorMath},
  {"log10", Pure, none, vectorMath}, {"log1p", Pure, none, vectorMath},
  {"log2", Pure, none, vectorMath},  {"pow", Pure, none, vectorMath},
  {"sin", Pure, none, vectorMath},   {"sinh", Pure, none, vectorMath},
  {"tan", Pure, none, vectorMath},   {"tanh", Pure, none, vectorMath},
  {"tgamma", Pure, none, vectorMath},

  {"fdim", Pure, none, OnGpus},   {"fmod", Pure, none, OnGpus},  {"ilogb", Pure, none, OnGpus},
  {"j0", Pure, none, OnGpus},     {"j1", Pure, none, OnGpus},    {"jn", Pure},
  {"y0", Pure, none, OnGpus},     {"y1", Pure, none, OnGpus},    {"yn", Pure},
  {"ldexp", Pure, none, OnGpus},  {"logb", Pure, none, OnGpus},  {"scalbn", Pure, none, OnGpus},
  {"lgamma", Pure, none, OnGpus},
  {"nextafter", Pure, none, OnGpus}, {"remainder", Pure, none, OnGpus},

  {"ceil", Pure}, {"copysign", Pure}, {"fabs", Pure}, {"floor", Pure}, {"fma", Pure},
  {"fmax", Pure}, {"fmin", Pure}, {"nearbyint", Pure}, {"rint", Pure}, {"round", Pure},
  {"sqrt", Pure}, {"trunc", Pure}, {"frexp", Arguments, writes<1>},

  {"cabs", Pure, none, Inlined},  {"carg", Pure, none, Inlined},   {"cexp", Pure, none, Inlined},
  {"clog", Pure, none, Inlined},  {"cpow", Pure, none, Inlined},   {"csqrt", Pure, none, Inlined},
  {"ccos", Pure, none, Inlined},  {"csin", Pure, none, Inlined},   {"ctan", Pure, none, Inlined},
  {"ccosh", Pure, none, Inlined}, {"csinh", Pure, none, Inlined},  {"ctanh", Pure, none, Inlined},
  {"cacos", Pure, none, Inlined}, {"casin", Pure, none, Inlined},  {"catan", Pure, none, Inlined},
  {"cacosh", Pure, none, Inlined}, {"casinh", Pure, none, Inlined}, {"catanh", Pure, none, Inlined},
};

inline constexpr LibraryFunction c[] = {
  {"__divdc3", Pure, none, Inlined}, {"__divsc3", Pure, none, Inlined},
  {"__muldc3", Pure, none, Inlined}, {"__mulsc3", Pure, none, Inlined},
  {"malloc", Allocates}, {"calloc", Allocates}, {"aligned_alloc", Allocates},
  {"realloc", Allocates, writes<0>}, {"free", Frees, writes<0>},
  {"memcpy", Arguments, writes<0>}, {"memmove", Arguments, writes<0>},
  {"memset", Arguments, writes<0>}, {"memcmp", Arguments}, {"strlen", Arguments},
  {"printf", Reports, none, Observes}, {"puts", Reports, none, Observes},
  {"abort", Stops, none, Observes}, {"exit", Stops, none, Observes},

  {"fetestexcept", Stateful, none, WatchesFloatingPoint},
  {"fegetexceptflag", Stateful, writes<0>, WatchesFloatingPoint},
  {"feenableexcept", Stateful, none, WatchesFloatingPoint},
  {"fesetround", Stateful, none, WatchesFloatingPoint},
  {"feclearexcept", Stateful}, {"fedisableexcept", Stateful}, {"feraiseexcept", Stateful},
  {"feget*", Stateful, all}, {"feset*", Stateful},
};

/// Fortran without `omp_lib` calls these with `_` at the end.
inline constexpr LibraryFunction openMp[] = {
  {"omp_get_thread_num", NamesThread}, {"omp_get_team_num", NamesThread},
  {"omp_get_ancestor_thread_num", NamesThread}, {"omp_set_num_threads", NamesThread},
  {"omp_set_max_active_levels", NamesThread},
  {"omp_get_place_num", NamesThread},

  {"omp_get_num_threads", CountsThreads}, {"omp_get_num_teams", CountsThreads},
  {"omp_get_max_threads", CountsThreads}, {"omp_get_max_teams", CountsThreads},
  {"omp_get_thread_limit", CountsThreads}, {"omp_get_teams_thread_limit", CountsThreads},
  {"omp_get_team_size", CountsThreads}, {"omp_get_level", CountsThreads},
  {"omp_get_active_level", CountsThreads}, {"omp_in_parallel", CountsThreads},

  {"omp_init_lock*", Synchronises, writes<0>}, {"omp_init_nest_lock*", Synchronises, writes<0>},
  {"omp_set_lock", Synchronises, writes<0>}, {"omp_set_nest_lock", Synchronises, writes<0>},
  {"omp_test_lock", Synchronises, writes<0>}, {"omp_test_nest_lock", Synchronises, writes<0>},
  {"omp_unset_lock", Synchronises, writes<0>}, {"omp_unset_nest_lock", Synchronises, writes<0>},
  {"omp_destroy_lock", Synchronises, writes<0>}, {"omp_destroy_nest_lock", Synchronises, writes<0>},

  {"omp_is_initial_device", Queries}, {"omp_get_device_num", Queries},
  {"omp_get_num_devices", Queries}, {"omp_get_initial_device", Queries},
  {"omp_get_num_procs", Queries}, {"omp_get_wtick", Queries},
  {"omp_get_wtime", Stateful, none, Observes},
  {"omp_*", Stateful, all},
};

/// Most end in a kind, and come with a source file and line as their last arguments.
inline constexpr LibraryFunction fortran[] = {
  {"Mod*", Pure, none, Inlined}, {"Exponent*", Pure, none, Inlined},
  {"Fraction*", Pure, none, Inlined}, {"Scale*", Pure, none, Inlined},
  {"cpow*", Pure, none, Inlined}, {"zpow*", Pure, none, Inlined},
  {"Ceiling*", Pure}, {"Floor*", Pure}, {"Nint*", Pure}, {"Nearest*", Pure}, {"Spacing*", Pure},
  {"RRSpacing*", Pure}, {"SetExponent*", Pure}, {"ErfcScaled*", Pure, none, Inlined},
  {"FPow*", Pure}, {"UPow*", Pure}, {"IsFinite*", Pure}, {"IsNaN*", Pure}, {"MapException", Pure},
  {"SupportHalting", Pure}, {"Selected*", Arguments},

  // Reductions along a dimension allocate their result. The others return it, or if it is complex
  // write it through the first argument.
  {"Norm2Dim", Allocates, writes<0>, Inlined}, {"Norm2_*", Arguments, none, Inlined},
  {"AllDim", Allocates, writes<0>}, {"AnyDim", Allocates, writes<0>},
  {"CountDim", Allocates, writes<0>}, {"ParityDim", Allocates, writes<0>},
  {"SumDim", Allocates, writes<0>}, {"ProductDim", Allocates, writes<0>},
  {"MaxvalDim", Allocates, writes<0>}, {"MinvalDim", Allocates, writes<0>},
  {"MaxvalCharacter", Allocates, writes<0>}, {"MinvalCharacter", Allocates, writes<0>},
  {"IAllDim", Allocates, writes<0>}, {"IAnyDim", Allocates, writes<0>},
  {"IParityDim", Allocates, writes<0>},
  {"All", Arguments}, {"Any", Arguments}, {"Count", Arguments}, {"Parity", Arguments},
  {"Sum*", Arguments}, {"Product*", Arguments}, {"Maxval*", Arguments}, {"Minval*", Arguments},
  {"IAll*", Arguments}, {"IAny*", Arguments}, {"IParity*", Arguments}, {"DotProduct*", Arguments},
  {"CppSum*", Arguments, writes<0>}, {"CppProduct*", Arguments, writes<0>},
  {"CppDotProduct*", Arguments, writes<0>},

  {"Maxloc*", Allocates, writes<0>}, {"Minloc*", Allocates, writes<0>},
  {"Findloc*", Allocates, writes<0>}, {"Matmul*", Allocates, writes<0>},
  {"Cshift*", Allocates, writes<0>}, {"Eoshift*", Allocates, writes<0>},
  {"Pack", Allocates, writes<0>}, {"Unpack", Allocates, writes<0>},
  {"Reshape", Allocates, writes<0>}, {"Spread", Allocates, writes<0>},
  {"Transpose", Allocates, writes<0>}, {"Transfer*", Allocates, writes<0>},
  {"Bessel*", Allocates, writes<0>}, {"ShallowCopy*", Allocates, writes<0>},

  {"CharacterCompareScalar*", Arguments}, {"Character*", Allocates, writes<0>},
  {"Index", Allocates, writes<0>}, {"Scan", Allocates, writes<0>}, {"Verify", Allocates, writes<0>},
  {"LenTrim", Allocates, writes<0>}, {"Index*", Arguments}, {"Scan*", Arguments},
  {"Verify*", Arguments}, {"LenTrim*", Arguments}, {"Adjust*", Allocates, writes<0>},
  {"Repeat", Allocates, writes<0>}, {"Trim", Allocates, writes<0>},

  {"IsContiguous*", Arguments, none, ShapeOnly}, {"IsAssumedSize", Arguments, none, ShapeOnly},
  {"Size*", Arguments, none, ShapeOnly}, {"LboundDim", Arguments, none, ShapeOnly},
  {"Lbound", Arguments, writes<0>, ShapeOnly}, {"Ubound", Arguments, writes<0>, ShapeOnly},
  {"Shape", Arguments, writes<0>, ShapeOnly}, {"ClassIs", Arguments, none, typeAndShape},
  {"ExtendsTypeOf", Arguments, none, typeAndShape}, {"SameTypeAs", Arguments, none, typeAndShape},

  // Where more than the first is written, the other is ERRMSG=.
  {"AllocatableAllocateSource", Allocates, writes<0, 3>, ReadsTypes},
  {"AllocatableAllocate", Allocates, writes<0, 3>, typeAndShape},
  {"AllocatableDeallocate*", Frees, writes<0, 2, 3>, typeAndShape},
  {"Allocatable*", Arguments, writes<0>, typeAndShape},
  {"PointerAllocateSource", Allocates, writes<0, 2, 3>, ReadsTypes},
  {"PointerAllocate*", Allocates, writes<0, 2, 3>, typeAndShape},
  {"PointerDeallocate*", Frees, writes<0, 2, 3>, typeAndShape},
  {"PointerIsAssociated*", Arguments, none, typeAndShape},
  {"PointerAssociate*", Arguments, writes<0>, typeAndShape | Associates},
  {"Pointer*", Arguments, writes<0>, typeAndShape},
  {"MoveAlloc", Frees, writes<0, 1, 4>, typeAndShape | Associates},
  {"Assign*", Allocates, writes<0>, ReadsTypes},
  {"CopyInAssign", Allocates, writes<0>, ReadsTypes},
  {"CopyOutAssign", Allocates, writes<0, 1>, ReadsTypes},
  {"CopyAndUpdateDescriptor", Arguments, writes<0>, ReadsTypes | Associates},
  {"Initialize*", Allocates, writes<0>, ReadsTypes}, {"Destroy*", Frees, writes<0>, ReadsTypes},
  {"Finalize", Frees, writes<0>, ReadsTypes},
  {"InitArrayConstructorVector", Allocates, writes<0, 1>, Associates},
  {"PushArrayConstructor*", Allocates, writes<0>}, {"RaggedArray*", Allocates, writes<0>},
  {"CreateValueStack", Allocates}, {"CreateDescriptorStack", Allocates},
  {"PushValue", Allocates, writes<0>}, {"PushDescriptor", Allocates, writes<0>, Associates},
  {"ValueAt", Arguments, writes<2>, Associates}, {"DescriptorAt", Arguments, writes<2>, Associates},

  // A statement is a chain of calls. The first tells whether it is one that only reports.
  {"ioBeginExternalListOutput", Reports, none, Observes},
  {"ioBeginExternalFormattedOutput", Reports, none, Observes},
  {"ioBegin*", Stateful, all, Observes},
  {"ioOutput*", Reports}, {"ioEndIoStatement", Reports}, {"io*", Stateful, all},
  {"Stop*", Stops, none, Observes}, {"Exit", Stops, none, Observes},
  {"Abort", Stops, none, Observes}, {"ReportFatalUserError", Stops, none, Observes},
  {"Random*", Stateful, all},
  {"fetestexcept", Stateful, none, WatchesFloatingPoint},
  {"feenableexcept", Stateful, none, WatchesFloatingPoint},
  {"fe*", Stateful}, {"GetUnderflowMode", Stateful}, {"SetUnderflowMode", Stateful},
};
// clang-format on

inline constexpr LibraryFunction unknown{{}, Unknown, all, Observes};

constexpr const LibraryFunction &find(std::span<const LibraryFunction> table,
                                      std::string_view name) {
  for (const LibraryFunction &function : table)
    if (function.name.ends_with('*')
            ? name.starts_with(function.name.substr(0, function.name.size() - 1))
            : name == function.name)
      return function;
  return unknown;
}

} // namespace library

/// What the external function `name` does. The answer for one that is not listed has
/// `Effect::Unknown`, may write every argument, and `Observes`.
constexpr const LibraryFunction &findLibraryFunction(std::string_view name) {
  using namespace library;
  if (name.starts_with(fortranPrefix))
    return find(fortran, name.substr(fortranPrefix.size()));
  if (name.starts_with("omp_"))
    return find(openMp, name.substr(0, name.size() - name.ends_with('_')));
  if (const LibraryFunction &function = find(math, name); function.isKnown())
    return function;
  if (name.ends_with('f') || name.ends_with('l'))
    if (const LibraryFunction &function = find(math, name.substr(0, name.size() - 1));
        function.isKnown())
      return function;
  return find(c, name);
}

} // namespace ompjit::abi
