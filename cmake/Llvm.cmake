# Finds LLVM 22 and offers its static archives as the target ompjit_llvm.

find_program(OMPJIT_LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${OMPJIT_LLVM_CONFIG} --prefix
  OUTPUT_VARIABLE OMPJIT_LLVM_PREFIX OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(OMPJIT_LLVM_BIN ${OMPJIT_LLVM_PREFIX}/bin)
set(OMPJIT_LLVM_LIB ${OMPJIT_LLVM_PREFIX}/lib)

# lld takes archives in any order, and only the members that are used.
add_link_options(-B${OMPJIT_LLVM_BIN} -fuse-ld=lld LINKER:--gc-sections LINKER:--as-needed)

# The packaged CMake targets all lead to libLLVM.so, so the archives are named directly.
set(patterns LLVM* MLIR* FIR* HLFIR* CUF* MIF* Flang* flangPasses FortranSupport FortranUtils
  FortranEvaluate FortranParser FortranDecimal FortranSemantics lldELF lldCommon)
list(TRANSFORM patterns REPLACE "(.+)" "${OMPJIT_LLVM_LIB}/lib\\1.a")
file(GLOB archives ${patterns})
list(FILTER archives EXCLUDE REGEX "Test|CAPI|TableGen|Tblgen|Lsp|Exegesis|BOLT|Main\\.a")

find_package(ZLIB REQUIRED)
find_library(OMPJIT_ZSTD zstd REQUIRED)

add_library(ompjit_llvm INTERFACE)
target_include_directories(ompjit_llvm SYSTEM INTERFACE ${OMPJIT_LLVM_PREFIX}/include)
target_compile_definitions(ompjit_llvm INTERFACE FLANG_LITTLE_ENDIAN=1)
target_link_libraries(ompjit_llvm INTERFACE ${archives} ZLIB::ZLIB ${OMPJIT_ZSTD})
