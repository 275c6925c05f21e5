# Compiles the device library to one bitcode file, for no target in particular.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(flags -std=c++20 -O1 -fno-exceptions -fno-rtti -fno-threadsafe-statics -ffreestanding
  -fno-strict-aliasing -fno-math-errno -ffp-contract=off -fno-jump-tables -fno-stack-protector
  -Wall -Wextra -Werror -Wno-missing-field-initializers
  -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
  -isystem ${OMPJIT_LLVM_PREFIX}/include)

foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}.bc DEPENDS ${source} DEPFILE ${name}.d
    COMMAND ${OMPJIT_LLVM_BIN}/clang++ ${flags} -Xclang -disable-llvm-passes -emit-llvm
      -MD -MF ${name}.d -c ${source} -o ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  list(APPEND parts ${name}.bc)
endforeach()

# Only tidied here: loops and branches are shaped later, for the kernel's target.
add_custom_command(OUTPUT devicelib.bc DEPENDS ${parts}
  COMMAND ${OMPJIT_LLVM_BIN}/llvm-link ${parts} -o linked.bc
  COMMAND ${OMPJIT_LLVM_BIN}/opt "-passes=function(lower-expect,sroa,early-cse,simplifycfg)" linked.bc
    -o devicelib.bc
  VERBATIM)

# Opening the whole takes milliseconds, and a CPU needs only the routines for every target.
add_custom_command(OUTPUT core.bc DEPENDS devicelib.bc
  COMMAND ${OMPJIT_LLVM_BIN}/opt -passes=internalize,globaldce,strip-dead-prototypes
    "-internalize-public-api-list=__ompjit_any_*" devicelib.bc -o core.bc
  VERBATIM)

file(CONFIGURE OUTPUT Embed.c CONTENT [[
_Alignas(8) const unsigned char ompjitDeviceLibrary[] = {
#embed "@CMAKE_CURRENT_BINARY_DIR@/devicelib.bc"
};
const unsigned long ompjitDeviceLibrarySize = sizeof ompjitDeviceLibrary;
_Alignas(8) const unsigned char ompjitCoreLibrary[] = {
#embed "@CMAKE_CURRENT_BINARY_DIR@/core.bc"
};
const unsigned long ompjitCoreLibrarySize = sizeof ompjitCoreLibrary;
]] @ONLY)
add_custom_command(OUTPUT Embed.o DEPENDS core.bc ${CMAKE_CURRENT_BINARY_DIR}/Embed.c
  COMMAND ${OMPJIT_LLVM_BIN}/clang -std=c23 -fPIC -fvisibility=hidden -c Embed.c -o Embed.o)
add_library(ompjit_devicelib STATIC ${CMAKE_CURRENT_BINARY_DIR}/Embed.o)
set_target_properties(ompjit_devicelib PROPERTIES LINKER_LANGUAGE C)

# Never built: it puts the sources in compile_commands.json, for the linter.
add_library(ompjit_devicelib_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_options(ompjit_devicelib_sources PRIVATE ${flags})
