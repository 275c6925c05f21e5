cmake_minimum_required(VERSION 3.25)
project(ompjit VERSION 0.1.0 LANGUAGES C CXX)

option(OMPJIT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Settings.cmake)
include(cmake/Llvm.cmake)

foreach(folder devices lowering engine tools bench examples)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(OMPJIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
