add_executable(nests-test Nests.cpp NestsTest.cpp Writer.cpp)
target_link_libraries(nests-test PRIVATE ompjit ompjit_headers GTest::gtest_main)

foreach(device cpu sim)
  add_test(NAME property.nests.${device} COMMAND nests-test --gtest_filter=*/${device})
  set_tests_properties(property.nests.${device} PROPERTIES ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT}")
endforeach()
