add_library(poolcheck_opencl STATIC absent.cpp)
target_include_directories(poolcheck_opencl PUBLIC ..)
target_link_libraries(poolcheck_opencl PUBLIC neonpool PRIVATE poolcheck_cases)
