# The interpreter of AMD's code objects, as a part of the mock HIP runtime.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(ompjit_mock_hip PRIVATE ${sources})

# Only LLVM's disassembler and MessagePack reader are taken from its archives. They stay hidden,
# since the process has another LLVM.
target_link_libraries(ompjit_mock_hip PRIVATE ompjit_llvm)
target_link_options(ompjit_mock_hip PRIVATE LINKER:--exclude-libs,ALL)

# Loops over lanes are vectorised where they can be, and with AVX2 if this machine has it.
target_compile_options(ompjit_mock_hip PRIVATE -Wno-pass-failed)
include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"x86-64-v3\"); }"
  OMPJIT_HAS_X86_64_V3)
if(OMPJIT_HAS_X86_64_V3)
  set_source_files_properties(${sources} TARGET_DIRECTORY ompjit_mock_hip
    PROPERTIES COMPILE_OPTIONS -march=x86-64-v3)
endif()

add_subdirectory(tests)
