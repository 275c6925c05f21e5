add_test(NAME package.install
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-install ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
add_test(NAME package.fetch
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-fetch ${PROJECT_SOURCE_DIR} -DOMPJIT_PRESET=quick)
set_tests_properties(package.install package.fetch PROPERTIES
  ENVIRONMENT "${OMPJIT_TEST_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
