# The test kernels as an image for libomptarget's x86-64 device.
add_library(ompjit_test_kernels MODULE Kernels.cpp)
target_link_libraries(ompjit_test_kernels PRIVATE ompjit_headers)
set_target_properties(ompjit_test_kernels PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Real GPUs stay out of it, so that every machine gives the same results.
set(no_gpus CUDA_VISIBLE_DEVICES= ROCR_VISIBLE_DEVICES=)

function(add_device_tests name)
  add_executable(${name} Fixture.cpp Kernels.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE ompjit_headers GTest::gtest_main)
  target_precompile_headers(${name} PRIVATE <gtest/gtest.h> <chrono> <mutex> <ranges> <thread>)
  target_compile_definitions(${name} PRIVATE
    MOCK_CUDA="$<TARGET_FILE:ompjit_mock_cuda>" MOCK_HIP="$<TARGET_FILE:ompjit_mock_hip>"
    TEST_KERNELS="$<TARGET_FILE:ompjit_test_kernels>")
  add_dependencies(${name} ompjit_mock_cuda ompjit_mock_hip ompjit_test_kernels)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${no_gpus}" TIMEOUT 300)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS *Test.cpp)
add_device_tests(devices-test ${suites})
target_link_libraries(devices-test PRIVATE ompjit_devices)

# With the mock in its way, libomptarget's devices are those of its CUDA plugin.
add_test(NAME devices-test.omptarget-cuda COMMAND devices-test --gtest_filter=*/omptarget)
set_tests_properties(devices-test.omptarget-cuda PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/mock;EXPECT_LIBOMPTARGET_GPU=1" TIMEOUT 300)

# The plugins again, under the sanitizers, which cannot see into libomp.
get_target_property(plugins ompjit_devices SOURCES)
function(add_sanitized_tests sanitizer)
  string(REGEX REPLACE ",.*" "" suffix ${sanitizer})
  set(name devices-test-${suffix})
  add_device_tests(${name} ${plugins} FakeLibomp.cpp ${ARGN})
  target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:ompjit_devices,COMPILE_DEFINITIONS>)
  target_compile_options(${name} PRIVATE -O0 -g1 -fsanitize=${sanitizer} -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizer})
  target_link_libraries(${name} PRIVATE Boost::context)
  # The linter has these files once already.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
add_sanitized_tests(thread ThreadsTest.cpp)
add_sanitized_tests(address,undefined
  ConformanceTest.cpp GpuTest.cpp MappingTest.cpp ThreadsTest.cpp)

# The plugins' declarations against the vendors' headers, where those are installed.
function(add_header_test vendor header)
  find_path(OMPJIT_${vendor}_INCLUDE ${header} ${ARGN})
  set(name devices-${vendor}-headers)
  if(NOT OMPJIT_${vendor}_INCLUDE)
    add_test(NAME ${name} COMMAND sh -c "echo 'skipped: ${header} is not installed'; exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only
    -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
    -idirafter ${OMPJIT_${vendor}_INCLUDE} ${CMAKE_CURRENT_SOURCE_DIR}/headers/${vendor}.cpp)
endfunction()
add_header_test(Cuda cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
  PATH_SUFFIXES include)
add_header_test(Hip hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
