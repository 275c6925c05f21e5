# Every program here checks itself and exits with 0. A program is a file, or a folder of files.
# Each runs in each of these settings, as the test SETTING.FOLDER.NAME, unless skips.txt lists it.
set(settings cpu cpu-quick cpu-O0 sim sim-O0 omptarget sm_90 gfx90a gfx1100)
set(cpu_flags --device cpu)
set(cpu-quick_flags --device cpu --tuning quick=1)
set(cpu-O0_flags --device cpu -O0)
set(cpu-O0_environment OMP_NUM_THREADS=3)
set(sim_flags --device sim -fcheck=no-bounds) # So that its kernels are those of a GPU.
set(sim-O0_flags --device sim -O0)
set(sim-O0_environment OMP_NUM_TEAMS=2 OMP_TEAMS_THREAD_LIMIT=96)
set(omptarget_flags --device omptarget)

# The same on a mock driver. On a GPU of one compute unit, short loops get the variants of long ones.
macro(add_mock_setting setting flags)
  list(APPEND settings ${setting})
  separate_arguments(${setting}_flags UNIX_COMMAND ${flags})
  set(${setting}_environment ${OMPJIT_MOCK_ENVIRONMENT} ${ARGN})
endmacro()
add_mock_setting(cuda "--device cuda")
add_mock_setting(cuda-O0 "--device cuda -O0" OMPJIT_MOCK_UNITS=2 OMPJIT_MOCK_SEED=1)
add_mock_setting(cuda-small "--device cuda" OMPJIT_MOCK_UNITS=1 OMPJIT_MOCK_SEED=2)
add_mock_setting(omptarget-cuda "--device omptarget")
add_mock_setting(hip "--device hip")
add_mock_setting(hip-O0 "--device hip -O0" OMPJIT_MOCK_UNITS=2 OMPJIT_MOCK_SEED=1)
add_mock_setting(hip-gfx942-small "--device hip"
  OMPJIT_MOCK_ARCH=gfx942 OMPJIT_MOCK_UNITS=1 OMPJIT_MOCK_SEED=2)
add_mock_setting(hip-gfx942-O0 "--device hip -O0" OMPJIT_MOCK_ARCH=gfx942 OMPJIT_MOCK_SEED=3)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS skips.txt)
file(STRINGS skips.txt skips REGEX "^[^#]")

file(GLOB programs CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*)
foreach(program ${programs})
  file(GLOB files CONFIGURE_DEPENDS LIST_DIRECTORIES false ${program} ${program}/*)
  list(FILTER files EXCLUDE REGEX "\\.(h|inc)$")
  string(REGEX REPLACE "/([^.]*).*" ".\\1" name ${program})

  foreach(setting ${settings})
    set(test ${setting}.${name})
    set(command $<TARGET_FILE:ompjit-command> run ${files} ${${setting}_flags})
    if(NOT ${setting}_flags)
      set(command ${CMAKE_CURRENT_SOURCE_DIR}/check-code $<TARGET_FILE:ompjit-command> ${setting} ${files})
    elseif(test MATCHES "^cpu[^.]*\\.discrete\\.") # These need a device with its own memory.
      continue()
    endif()
    # The front end's work is the same for all devices, so a few settings do for its programs.
    if(name MATCHES "^frontend\\." AND NOT setting MATCHES "^(cpu|sim|(cuda|hip)(-O0)?)$")
      continue()
    endif()
    foreach(skip ${skips})
      string(REGEX MATCH "^([^ ]+) +(.+)" matched ${skip})
      set(reason ${CMAKE_MATCH_2})
      if(test MATCHES "^(${CMAKE_MATCH_1})$")
        set(command ${CMAKE_COMMAND} -E echo "skipped by skips.txt: ${reason}")
      endif()
    endforeach()

    set(environment ${OMPJIT_TEST_ENVIRONMENT} ${${setting}_environment})
    if(name MATCHES unified_shared_memory) # For all others, a mock faults on a host address.
      list(APPEND environment OMPJIT_MOCK_PAGEABLE=1)
    endif()

    add_test(NAME ${test} COMMAND ${command})
    set_tests_properties(${test} PROPERTIES
      ENVIRONMENT "${environment}"
      SKIP_REGULAR_EXPRESSION "^skipped by skips.txt;${OMPJIT_NO_LIBDEVICE}"
      SKIP_RETURN_CODE 77
      TIMEOUT 300)
    # These read stale copies, or leave out `private`, on purpose.
    if(test MATCHES "^sim" AND NOT name MATCHES "^discrete|undeclared_temporaries|update_(forms|strided)")
      set_tests_properties(${test} PROPERTIES FAIL_REGULAR_EXPRESSION ": warning: ")
    endif()
  endforeach()
endforeach()
