find_path(OMPJIT_ROCM_BITCODE ocml.bc HINTS ENV ROCM_PATH PATHS /opt/rocm /usr/lib/x86_64-linux-gnu
  PATH_SUFFIXES amdgcn/bitcode lib/llvm/amdgcn/bitcode)
if(NOT OMPJIT_ROCM_BITCODE)
  add_test(NAME mock.amdgpu COMMAND ${CMAKE_COMMAND} -E echo "skipped: ocml.bc is not installed")
  set_tests_properties(mock.amdgpu PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped")
  return()
endif()

foreach(library ocml oclc_finite_only_off oclc_unsafe_math_off oclc_daz_opt_off
    oclc_correctly_rounded_sqrt_on oclc_isa_version_90a)
  if(EXISTS ${OMPJIT_ROCM_BITCODE}/${library}.bc) # Later releases have fewer settings.
    list(APPEND bitcode -Xclang -mlink-builtin-bitcode -Xclang ${OMPJIT_ROCM_BITCODE}/${library}.bc)
  endif()
endforeach()

set(arithmetic -ffp-contract=off -fwrapv)
foreach(processor gfx90a gfx942)
  foreach(level O0 O2)
    set(object Kernels-${processor}_${level}.hsaco)
    add_custom_command(OUTPUT ${object}
      DEPENDS Kernels.hip Ocml.h Operations.h ../../testing/Formulas.h
      COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -${level} ${arithmetic} -I${PROJECT_SOURCE_DIR}
        --offload-device-only --offload-arch=${processor} --no-gpu-bundle-output -nogpuinc -nogpulib
        ${bitcode} -c ${CMAKE_CURRENT_SOURCE_DIR}/Kernels.hip -o ${object})
    list(APPEND objects ${object})
  endforeach()
endforeach()

add_executable(amdgpu-test AmdgpuTest.cpp ${objects})
target_link_libraries(amdgpu-test PRIVATE ompjit_headers GTest::gtest_main)
target_compile_options(amdgpu-test PRIVATE ${arithmetic})
target_compile_definitions(amdgpu-test PRIVATE
  MOCK_HIP="$<TARGET_FILE:ompjit_mock_hip>" CODE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(amdgpu-test ompjit_mock_hip)
set_target_properties(amdgpu-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME mock.amdgpu COMMAND amdgpu-test)
set_tests_properties(mock.amdgpu PROPERTIES ENVIRONMENT OMPJIT_MOCK_RACES=1 TIMEOUT 300)
