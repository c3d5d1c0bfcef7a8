find_package(GTest REQUIRED)
include(GoogleTest)

# neonpool_add_test(NAME SOURCES file... LIBRARIES target...): a GoogleTest program that CTest sees.
function(neonpool_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  # Optimizing the tests' own code costs more time than it saves.
  target_compile_options(${name} PRIVATE -O0)
  # One unit, since most of a file's time to compile and lint is GoogleTest's headers.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
                                           UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120)
endfunction()
