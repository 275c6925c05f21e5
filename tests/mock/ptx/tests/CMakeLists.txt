find_file(OMPJIT_LIBDEVICE libdevice.10.bc HINTS ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda /opt/cuda /usr/lib/cuda PATH_SUFFIXES nvvm/libdevice)
if(OMPJIT_LIBDEVICE)
  set(libdevice -DHAS_LIBDEVICE -Xclang -mlink-builtin-bitcode -Xclang ${OMPJIT_LIBDEVICE})
endif()

foreach(level O0 O2)
  add_custom_command(OUTPUT Kernels-${level}.ptx DEPENDS Kernels.cu ../../testing/Formulas.h
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -${level} -ffp-contract=off -S --cuda-device-only
      --offload-arch=sm_90 --cuda-feature=+ptx85 -nocudainc -nocudalib --cuda-path=none ${libdevice}
      -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/Kernels.cu -o Kernels-${level}.ptx)
endforeach()

add_executable(ptx-test PtxTest.cpp Kernels-O0.ptx Kernels-O2.ptx)
target_link_libraries(ptx-test PRIVATE ompjit_headers GTest::gtest_main)
target_compile_options(ptx-test PRIVATE -ffp-contract=off)
target_compile_definitions(ptx-test PRIVATE
  MOCK_CUDA="$<TARGET_FILE:ompjit_mock_cuda>" PTX_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(ptx-test ompjit_mock_cuda)
set_target_properties(ptx-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME mock.ptx COMMAND ptx-test)
set_tests_properties(mock.ptx PROPERTIES ENVIRONMENT OMPJIT_MOCK_RACES=1 TIMEOUT 300)
