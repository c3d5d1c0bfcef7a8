find_package(OpenCL 1.2 REQUIRED)

# Each file of device/ becomes a {name, text} pair of string literals.
file(GLOB device_files CONFIGURE_DEPENDS device/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${device_files})
set(embedded_files "")
foreach(file IN LISTS device_files)
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND embedded_files "{\"${name}\", R\"cl(${text})cl\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_files.inc CONTENT "@embedded_files@" @ONLY)

add_library(neonpool_opencl
  device.cpp driver.cpp host_run.cpp job.cpp launch.cpp plan.cpp sources.cpp table.cpp)
add_library(neonpool::opencl ALIAS neonpool_opencl)
target_include_directories(neonpool_opencl PRIVATE ../src ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(neonpool_opencl PUBLIC neonpool OpenCL::OpenCL)
set_target_properties(neonpool_opencl PROPERTIES EXPORT_NAME opencl)

# The tools allocate and time buffers with the same owners and errors, from "opencl/driver.h".
add_library(neonpool_opencl_driver INTERFACE)
target_include_directories(neonpool_opencl_driver INTERFACE ..)
target_link_libraries(neonpool_opencl_driver INTERFACE neonpool_opencl)

if(NEONPOOL_TESTS)
  neonpool_add_test(opencl_test SOURCES opencl_test.cpp LIBRARIES neonpool_opencl)
endif()
