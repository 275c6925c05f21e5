add_executable(nests-test Nests.cpp NestsTest.cpp Writer.cpp)
target_link_libraries(nests-test PRIVATE ompjit ompjit_headers GTest::gtest_main)

foreach(device cpu sim)
  add_test(NAME property.nests.${device} COMMAND nests-test --gtest_filter=*/${device})
  set_tests_properties(property.nests.${device} PROPERTIES ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT}")
endforeach()

# This seed has a simd reduction into mapped memory.
add_test(NAME property.nests.simd-reduction COMMAND nests-test --gtest_filter=*/cpu)
set_tests_properties(property.nests.simd-reduction PROPERTIES
  ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT};NESTS_FIRST=2247;NESTS_COUNT=1")
