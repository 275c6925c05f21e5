add_library(ompjit_nests STATIC
  Kernel.cpp Loops.cpp Nests.cpp Regions.cpp Relay.cpp Roles.cpp Statements.cpp Writer.cpp)
target_link_libraries(ompjit_nests PUBLIC ompjit_headers)

add_executable(nests-test NestsTest.cpp)
target_link_libraries(nests-test PRIVATE ompjit ompjit_nests GTest::gtest_main)

function(add_nests_test name device)
  add_test(NAME property.nests.${name} COMMAND nests-test --gtest_filter=*/${device})
  set_tests_properties(property.nests.${name} PROPERTIES
    ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT};${ARGN}")
endfunction()
add_nests_test(cpu cpu)
add_nests_test(sim sim)
add_nests_test(cuda cuda ${OMPJIT_MOCK_ENVIRONMENT} OMPJIT_MOCK_UNITS=2)
# AMD's back end is the slowest, so its two processors share the seeds.
add_nests_test(hip hip ${OMPJIT_MOCK_ENVIRONMENT} OMPJIT_MOCK_UNITS=2 NESTS_COUNT=100)
add_nests_test(hip-gfx942 hip ${OMPJIT_MOCK_ENVIRONMENT} OMPJIT_MOCK_UNITS=1 OMPJIT_MOCK_ARCH=gfx942
  NESTS_FIRST=100 NESTS_COUNT=100)
# At -O0, this one crashes the back end if it may move arrays to registers.
add_nests_test(hip-partial-array hip ${OMPJIT_MOCK_ENVIRONMENT} NESTS_FIRST=1880 NESTS_COUNT=1)

add_executable(wavefronts-test WavefrontsTest.cpp)
target_link_libraries(wavefronts-test PRIVATE ompjit ompjit_nests GTest::gtest_main)
add_test(NAME property.wavefronts COMMAND wavefronts-test)
set_tests_properties(property.wavefronts PROPERTIES ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT}")
