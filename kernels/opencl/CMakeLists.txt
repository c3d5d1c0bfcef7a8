find_package(OpenCL 1.2 REQUIRED)

add_library(neonpool_opencl
  device.cpp driver.cpp host_run.cpp job.cpp launch.cpp partials.cpp plan.cpp sharing.cpp
  sources.cpp table.cpp)
add_library(neonpool::opencl ALIAS neonpool_opencl)
target_include_directories(neonpool_opencl PRIVATE ${PROJECT_SOURCE_DIR})
if(BUILD_SHARED_LIBS)
  target_sources(neonpool_opencl PRIVATE $<TARGET_OBJECTS:neonpool_resolve>)
endif()
target_link_options(neonpool_opencl PRIVATE ${limit_exports})
neonpool_embed(neonpool_opencl device/*.cl)
target_link_libraries(neonpool_opencl PUBLIC neonpool OpenCL::OpenCL)
set_target_properties(neonpool_opencl PROPERTIES EXPORT_NAME opencl UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(NEONPOOL_TESTS)
  neonpool_add_test(opencl_test SOURCES device_test.cpp opencl_test.cpp
    LIBRARIES neonpool_opencl ${CMAKE_DL_LIBS})
  target_include_directories(opencl_test PRIVATE ${PROJECT_SOURCE_DIR})
endif()
