# The whole engine, but with two of its passes wrapped, so that the test can make them go wrong.
add_executable(sabotage-test SabotageTest.cpp $<TARGET_OBJECTS:ompjit>
  $<TARGET_OBJECTS:ompjit_compiler>)
target_link_libraries(sabotage-test PRIVATE ompjit_engine ompjit_nests GTest::gtest_main)

set(place _ZN6ompjit8lowering18placeTeamVariablesERN4llvm8FunctionERNS0_6TargetE)
set(check _ZN6ompjit8lowering15insertSimChecksERN4llvm6ModuleE)
target_link_options(sabotage-test PRIVATE LINKER:--wrap=${place},--wrap=${check}
  LINKER:--wrap=dlopen,--export-dynamic-symbol=ompjitCompilerEntries)
target_compile_definitions(sabotage-test PRIVATE
  PLACE_TEAM_VARIABLES="${place}" INSERT_SIM_CHECKS="${check}"
  PROGRAM="${CMAKE_CURRENT_SOURCE_DIR}/relay.mlir")

add_test(NAME sim.sabotage COMMAND sabotage-test)
set_tests_properties(sim.sabotage PROPERTIES ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT}")
