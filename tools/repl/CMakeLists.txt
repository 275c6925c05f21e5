find_library(OMPJIT_LIBEDIT edit REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ompjit-repl ${sources})
target_link_libraries(ompjit-repl PRIVATE ompjit_tools ${OMPJIT_LIBEDIT})
