find_package(GTest REQUIRED)

# Tests keep out of the user's cache, check the IR after each step, and share the cores politely.
set(OMPJIT_TEST_ENVIRONMENT
  OMPJIT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache OMPJIT_VERIFY=1 OMP_WAIT_POLICY=passive)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
