add_library(poolcheck_opencl STATIC)
target_include_directories(poolcheck_opencl PUBLIC ..)
target_link_libraries(poolcheck_opencl PUBLIC poolcheck_cases)
if(NEONPOOL_OPENCL)
  target_sources(poolcheck_opencl PRIVATE guarded_buffer.cpp subjects.cpp)
  target_link_libraries(poolcheck_opencl PRIVATE neonpool_opencl_driver)
else()
  target_sources(poolcheck_opencl PRIVATE absent.cpp)
endif()

if(NEONPOOL_OPENCL AND NEONPOOL_TESTS)
  neonpool_add_test(opencl_subjects_test SOURCES subjects_test.cpp
    LIBRARIES poolcheck_opencl poolcheck_cases neonpool_opencl_driver neonpool_reference)
  # Between them these two kernels take every description, in the fewest programs.
  add_test(NAME Opencl.Verify COMMAND poolcheck verify --backend opencl --seed 1 --cases 1000
    --kernel "/(direct|unpool)$" --jobs 1 --out ${CMAKE_CURRENT_BINARY_DIR}/failures)
endif()
