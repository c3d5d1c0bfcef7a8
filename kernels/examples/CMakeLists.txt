if(NOT NEONPOOL_TESTS)
  return()
endif()

# Each example is a test of what it prints.
function(add_example source library prints)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  add_test(NAME Example.${name} COMMAND ${name})
  set_tests_properties(Example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${prints}\n$")
endfunction()

add_example(max_pool.cpp neonpool::neonpool "6 8")
add_example(average_pool.c neonpool::neonpool "20 110")
if(NEONPOOL_OPENCL)
  add_example(opencl_pool.cpp neonpool::opencl "4 3")
endif()
