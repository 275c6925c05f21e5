# OMPJIT_SANITIZE instruments the runtime and whatever links it. The compiler stays as it is, like
# the LLVM archives that it is made of.
if(NOT OMPJIT_SANITIZE)
  return()
endif()
if(NOT OMPJIT_SANITIZE MATCHES "^(address|thread)$")
  message(FATAL_ERROR "OMPJIT_SANITIZE is '${OMPJIT_SANITIZE}': use address, thread or OFF")
endif()

foreach(target ompjit_devices ompjit)
  target_compile_options(${target} PUBLIC -fsanitize=${OMPJIT_SANITIZE} -g1 -fno-omit-frame-pointer)
  target_link_options(${target} PUBLIC -fsanitize=${OMPJIT_SANITIZE})
endforeach()

# The sanitizer's own functions come from the executable.
target_link_options(ompjit PRIVATE LINKER:-z,undefs)
