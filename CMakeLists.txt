cmake_minimum_required(VERSION 3.25)
project(ompjit VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A JIT compiler and runtime for OpenMP offloading, from MLIR and Fortran")

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "ompjit is built with Clang 22: run 'cmake --preset release'")
endif()

option(OMPJIT_BUILD_TESTS "Build the tests" ON)
set(OMPJIT_SANITIZE OFF CACHE STRING "Instrument the runtime: address, thread or OFF")

include(cmake/Settings.cmake)
include(cmake/Llvm.cmake)

foreach(folder devices lowering engine tools bench bench/engine examples)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

include(cmake/Sanitize.cmake)
include(cmake/Install.cmake)

if(OMPJIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
