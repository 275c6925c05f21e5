cmake_minimum_required(VERSION 3.25)
project(ahead-of-time LANGUAGES CXX)

if(NOT TARGET ompjit::ompjit)
  find_package(ompjit CONFIG REQUIRED)
endif()

# It takes clang 22, whose libomptarget is the one that ompjit opens.
set(OFFLOAD_TARGET x86_64-pc-linux-gnu CACHE STRING "The triple of the example's own kernels")
set(offload -fopenmp -fopenmp-targets=${OFFLOAD_TARGET})
add_executable(ahead-of-time AheadOfTime.cpp)
target_compile_options(ahead-of-time PRIVATE ${offload})
target_link_options(ahead-of-time PRIVATE ${offload} -frtlib-add-rpath)
target_link_libraries(ahead-of-time PRIVATE ompjit::ompjit)
