cmake_minimum_required(VERSION 3.25)
project(ahead-of-time LANGUAGES CXX)

if(NOT TARGET ompjit::ompjit)
  find_package(ompjit CONFIG REQUIRED)
endif()

if(NOT "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^Clang 22\\.")
  message(STATUS "The ahead-of-time example needs clang 22, whose libomptarget ompjit opens")
  return()
endif()

set(OFFLOAD_TARGET x86_64-pc-linux-gnu CACHE STRING "The triple of the example's own kernels")
set(offload -fopenmp -fopenmp-targets=${OFFLOAD_TARGET})
add_executable(ahead-of-time AheadOfTime.cpp)
target_compile_options(ahead-of-time PRIVATE ${offload})
# Without the last flag, --gc-sections drops the table of kernels.
target_link_options(ahead-of-time PRIVATE ${offload} -frtlib-add-rpath LINKER:-z,nostart-stop-gc)
target_link_libraries(ahead-of-time PRIVATE ompjit::ompjit)
