add_library(poolcheck_cases STATIC
  case_reader.cpp case_writer.cpp descriptor.cpp element.cpp failure_json.cpp files.cpp
  geometry.cpp json.cpp json_field.cpp limits.cpp matcher.cpp npy.cpp text.cpp)
target_include_directories(poolcheck_cases PUBLIC ..)
target_link_libraries(poolcheck_cases PUBLIC neonpool neonpool_reference Boost::headers fmt::fmt
                                             nlohmann_json::nlohmann_json)

if(NEONPOOL_TESTS)
  add_library(poolcheck_fuzz_targets STATIC fuzz/targets.cpp)
  target_link_libraries(poolcheck_fuzz_targets PUBLIC poolcheck_cases)
  neonpool_add_test(cases_test
    SOURCES case_file_test.cpp descriptor_test.cpp fuzz/targets_test.cpp
    LIBRARIES poolcheck_fuzz_targets)

  # ci/fuzz compiles this with Clang. The target serves editors and clang-tidy.
  add_library(poolcheck_fuzz_main OBJECT EXCLUDE_FROM_ALL fuzz/main.cpp)
  target_link_libraries(poolcheck_fuzz_main PRIVATE poolcheck_fuzz_targets)
endif()
