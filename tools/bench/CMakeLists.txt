file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ompjit-bench ${sources})
target_link_libraries(ompjit-bench PRIVATE ompjit_tools nlohmann_json::nlohmann_json)
