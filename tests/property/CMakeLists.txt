add_library(ompjit_nests STATIC
  Kernel.cpp Loops.cpp Nests.cpp Regions.cpp Relay.cpp Roles.cpp Statements.cpp Writer.cpp)
target_link_libraries(ompjit_nests PUBLIC ompjit_headers)

add_executable(nests-test NestsTest.cpp)
target_link_libraries(nests-test PRIVATE ompjit ompjit_nests GTest::gtest_main)

foreach(device cpu sim)
  add_test(NAME property.nests.${device} COMMAND nests-test --gtest_filter=*/${device})
  set_tests_properties(property.nests.${device} PROPERTIES ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT}")
endforeach()
