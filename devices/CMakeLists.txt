set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ompjit_devices STATIC ${sources})
target_link_libraries(ompjit_devices
  PUBLIC ompjit_headers ${OMPJIT_LLVM_LIB}/libomp.so PRIVATE Boost::context)
target_compile_definitions(ompjit_devices PRIVATE OMPJIT_LLVM_LIB="${OMPJIT_LLVM_LIB}")
