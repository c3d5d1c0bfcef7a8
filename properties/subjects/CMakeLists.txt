add_library(poolcheck_subjects STATIC
  library_subjects.cpp plugin_file.cpp plugin_problem.cpp plugin_subjects.cpp select.cpp)
target_link_libraries(poolcheck_subjects
  PUBLIC poolcheck_cases
  PRIVATE $<TARGET_NAME_IF_EXISTS:poolcheck_opencl> ${CMAKE_DL_LIBS})
