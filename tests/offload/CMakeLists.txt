file(GLOB suites CONFIGURE_DEPENDS *Test.cpp)
add_executable(offload-test ${suites})
target_link_libraries(offload-test PRIVATE ompjit ompjit_engine GTest::gtest_main)
target_precompile_headers(offload-test PRIVATE <gtest/gtest.h> <future> <random> <thread>)
target_compile_definitions(offload-test PRIVATE OBJDUMP="${OMPJIT_LLVM_BIN}/llvm-objdump")
add_test(NAME offload-test COMMAND offload-test)
set_tests_properties(offload-test PROPERTIES ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT}" TIMEOUT 300)

# A benchmark, which is here because it runs on the mock driver. docs/data.md says how to run it.
add_executable(launch-cost LaunchCost.cpp)
target_link_libraries(launch-cost PRIVATE ompjit ompjit_devices)

foreach(program offload-test launch-cost)
  target_compile_definitions(${program} PRIVATE MOCK_CUDA="$<TARGET_FILE:ompjit_mock_cuda>")
  add_dependencies(${program} ompjit_mock_cuda)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
