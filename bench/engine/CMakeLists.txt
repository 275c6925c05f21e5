add_executable(call-cost CallCost.cpp)
target_link_libraries(call-cost PRIVATE ompjit)

add_executable(stream-ceiling StreamCeiling.cpp)
target_compile_options(stream-ceiling PRIVATE -O2 -march=native -fopenmp -Wno-psabi)
target_link_libraries(stream-ceiling PRIVATE ompjit ${OMPJIT_LLVM_LIB}/libomp.so)
