# `ompjit bench` compiles these when it runs, and finds them beside its own directory.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  first/* suite/* peers/*)
foreach(source ${sources})
  configure_file(${source} ${PROJECT_BINARY_DIR}/share/ompjit/bench/${source} COPYONLY)
endforeach()
install(DIRECTORY first suite peers DESTINATION share/ompjit/bench)
