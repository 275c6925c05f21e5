# The front end is a program of its own, since Flang aborts or crashes on some input.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ompjit-front-end ${sources})
target_link_libraries(ompjit-front-end PRIVATE ompjit_headers ompjit_llvm
  ${OMPJIT_LLVM_LIB}/libFortranLower.a ${OMPJIT_LLVM_LIB}/libflangFrontend.a quadmath)
# Its time goes into Flang's archives. Flang's templates would only be slow to optimise here.
target_compile_options(ompjit-front-end PRIVATE -O0 -fno-pie)
set_source_files_properties(Allocation.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
target_link_options(ompjit-front-end PRIVATE -no-pie LINKER:--build-id)
# The linker keeps the first copy of each template, so the archives' optimised ones must come before
# these objects. All of three libraries draws in nearly all that is used of the others.
set(roots FortranLower FortranSemantics FortranParser)
list(TRANSFORM roots REPLACE "(.+)" "${OMPJIT_LLVM_LIB}/lib\\1.a")
list(JOIN roots "," roots)
target_link_options(ompjit-front-end PRIVATE "LINKER:--whole-archive,${roots},--no-whole-archive"
  "$<FILTER:$<TARGET_PROPERTY:ompjit_llvm,INTERFACE_LINK_LIBRARIES>,INCLUDE,\\.a$>")
# The functions of Flang's that Inputs.cpp intercepts.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Inputs.cpp)
file(STRINGS Inputs.cpp intercepted REGEX "^INTERCEPT")
list(TRANSFORM intercepted REPLACE ".*\"(_Z.*)\".*" "LINKER:--wrap=\\1")
target_link_options(ompjit-front-end PRIVATE ${intercepted})
# Not openmp-directive-sets.h: its static sets would be initialised out of order.
target_precompile_headers(ompjit-front-end PRIVATE
  <flang/Parser/parse-tree.h> <flang/Parser/parsing.h> <flang/Parser/openmp-utils.h>
  <flang/Semantics/semantics.h> <flang/Semantics/tools.h>)
# Flang's headers hold vectors of incomplete types in a way that C++20 rejects.
target_compile_options(ompjit-front-end PRIVATE -Wno-c++20-extensions)
set_target_properties(ompjit-front-end PROPERTIES CXX_STANDARD 17
  POSITION_INDEPENDENT_CODE OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ompjit)

# The intrinsic modules and omp_lib.h, in a folder beside it.
file(GLOB intrinsics ${OMPJIT_LLVM_PREFIX}/include/flang/*.mod)
list(FILTER intrinsics EXCLUDE REGEX "cuda|cooperative|ppc|mma")
file(COPY ${intrinsics} ${OMPJIT_LLVM_PREFIX}/include/flang/omp_lib.h
  DESTINATION ${PROJECT_BINARY_DIR}/lib/ompjit/fortran)
