find_package(CLI11 REQUIRED)

add_executable(generate-programs
  Aliases.cpp Atomics.cpp Draft.cpp Form.cpp Independent.cpp Main.cpp Math.cpp Nest.cpp
  OneThread.cpp Pieces.cpp Program.cpp Proofs.cpp Reductions.cpp Region.cpp Schedules.cpp Simd.cpp
  State.cpp Subscripts.cpp Text.cpp)
target_link_libraries(generate-programs PRIVATE ompjit_headers CLI11::CLI11)
target_compile_definitions(generate-programs PRIVATE OMPJIT_COMMAND="$<TARGET_FILE:ompjit-command>")
# It only writes text, so the time to compile it counts for more than its speed.
target_compile_options(generate-programs PRIVATE -O0)

# Four programs of each kind, in tests that can run side by side.
foreach(first 0 28)
  add_test(NAME generator.from-${first} COMMAND generate-programs --first ${first} --count 28)
  set_tests_properties(generator.from-${first} PROPERTIES ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT}")
endforeach()
