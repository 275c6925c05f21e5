# libFuzzer programs for the parsers that this project wrote. They are built only on request:
#   cmake --build build --target fuzzers && build/bin/fuzz-npy -max_total_time=600
add_custom_target(fuzzers)

function(add_fuzzer name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE ompjit_headers ompjit)
  target_compile_options(${name} PRIVATE -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  add_dependencies(fuzzers ${name})
endfunction()

set(tools ${PROJECT_SOURCE_DIR}/tools)
set(values ${tools}/common/Npy.cpp ${tools}/common/Text.cpp ${tools}/common/Values.cpp)
add_fuzzer(fuzz-npy Npy.cpp ${values})
add_fuzzer(fuzz-repl Repl.cpp ${tools}/repl/Syntax.cpp ${values})
add_fuzzer(fuzz-cache Cache.cpp)
