# The mock drivers, in one folder that other suites put on LD_LIBRARY_PATH.
file(GLOB core CONFIGURE_DEPENDS core/*.cpp)
add_library(ompjit_mock_core OBJECT ${core})
target_link_libraries(ompjit_mock_core PUBLIC ompjit_headers)
# An interpreter rounds each operation as the GPU would.
target_compile_options(ompjit_mock_core PUBLIC -ffp-contract=off -fno-math-errno)

function(add_mock_driver vendor library version)
  add_library(ompjit_mock_${vendor} SHARED ${ARGN})
  target_link_libraries(ompjit_mock_${vendor} PRIVATE ompjit_mock_core)
  set_target_properties(ompjit_mock_${vendor} PROPERTIES
    OUTPUT_NAME ${library} SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock)
endfunction()

file(GLOB ptx CONFIGURE_DEPENDS ptx/*.cpp)
add_mock_driver(cuda cuda 1 Cuda.cpp ${ptx})
add_subdirectory(ptx/tests)

add_library(cudart_mock SHARED CudaRuntime.cpp)
target_link_libraries(cudart_mock PRIVATE ompjit_headers ompjit_mock_cuda)
set_target_properties(cudart_mock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock)

add_mock_driver(hip amdhip64 7 Hip.cpp)
add_subdirectory(amdgpu)
