file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/engine/(api|fortran)/")

# Everything behind the public API. Tests of the engine's parts link this.
add_library(ompjit_engine STATIC ${sources})
target_link_libraries(ompjit_engine
  PUBLIC ompjit_headers ompjit_lowering ompjit_devices ${OMPJIT_LLVM_LIB}/libomp.so)
