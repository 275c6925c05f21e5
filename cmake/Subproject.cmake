# ompjit inside another project, through FetchContent or add_subdirectory. It needs Clang 22 and its
# own flags whatever that project uses, so it is built apart and offered as an imported target.
include(ExternalProject)

set(OMPJIT_PRESET release CACHE STRING "The CMake preset that ompjit is built with")
set(tree ${PROJECT_BINARY_DIR}/build)
ExternalProject_Add(ompjit_build
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${tree}
  CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS
    ${CMAKE_COMMAND} -S <SOURCE_DIR> -B <BINARY_DIR> --preset ${OMPJIT_PRESET}
    -DOMPJIT_BUILD_TESTS=OFF
  BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR> --target ompjit
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${tree}/lib/libompjit.so
  USES_TERMINAL_BUILD ON
  INSTALL_COMMAND "")

add_library(ompjit::ompjit SHARED IMPORTED GLOBAL)
add_dependencies(ompjit::ompjit ompjit_build)
set_target_properties(ompjit::ompjit PROPERTIES
  IMPORTED_LOCATION ${tree}/lib/libompjit.so
  INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include
  INTERFACE_COMPILE_FEATURES cxx_std_20)
