# libFuzzer programs for the parsers that this project wrote, built by `scripts/build fuzzers`.
add_custom_target(fuzzers)

function(add_fuzzer name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE ompjit_headers ompjit)
  target_compile_options(${name} PRIVATE -O2 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  add_dependencies(fuzzers ${name})
endfunction()

set(tools ${PROJECT_SOURCE_DIR}/tools)
file(GLOB values CONFIGURE_DEPENDS ${tools}/common/*.cpp)
add_fuzzer(fuzz-npy Npy.cpp ${values})
add_fuzzer(fuzz-repl Repl.cpp ${tools}/repl/Syntax.cpp ${values})
add_fuzzer(fuzz-cache Cache.cpp)

set(input ${PROJECT_SOURCE_DIR}/lowering/input)
add_fuzzer(fuzz-spellings Spellings.cpp
  ${input}/Lexer.cpp ${input}/Limits.cpp ${input}/RecordTypes.cpp ${input}/Spellings.cpp)
target_link_libraries(fuzz-spellings PRIVATE ompjit_llvm)

add_executable(ompjit-mutate Mutate.cpp Mutations.cpp)
target_link_libraries(ompjit-mutate PRIVATE ompjit_lowering)
file(GLOB modules ${PROJECT_SOURCE_DIR}/tests/programs/mlir/*.mlir)
add_test(NAME mutate COMMAND ompjit-mutate ${modules} --count 100)
