cmake_minimum_required(VERSION 3.25)
project(own-mlir LANGUAGES CXX)

if(NOT TARGET ompjit::ompjit)
  find_package(ompjit CONFIG REQUIRED)
endif()
set(APPLICATION_LLVM /usr/lib/llvm-22 CACHE PATH "The MLIR that the application itself uses")

add_executable(own-mlir OwnMlir.cpp)
target_include_directories(own-mlir SYSTEM PRIVATE ${APPLICATION_LLVM}/include)
target_link_libraries(own-mlir
  PRIVATE ompjit::ompjit ${APPLICATION_LLVM}/lib/libMLIR.so ${APPLICATION_LLVM}/lib/libLLVM.so)
# MLIR's type ids are shared with its library by name.
set_target_properties(own-mlir PROPERTIES CXX_VISIBILITY_PRESET default)
