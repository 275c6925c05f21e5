set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ompjit_devices STATIC ${sources})
target_link_libraries(ompjit_devices
  PUBLIC ompjit_headers ${OMPJIT_LLVM_LIB}/libomp.so PRIVATE Boost::context)
target_compile_definitions(ompjit_devices PRIVATE OMPJIT_LLVM_LIB="${OMPJIT_LLVM_LIB}")

# These run on fibers that end without returning, which the sanitizers' own stacks cannot follow.
set_source_files_properties(sim/Checker.cpp sim/Grid.cpp sim/Sharing.cpp PROPERTIES
  COMPILE_OPTIONS -fno-sanitize=address,thread)
