add_library(poolbench_opencl STATIC absent.cpp)
target_include_directories(poolbench_opencl PUBLIC ..)
target_link_libraries(poolbench_opencl PUBLIC neonpool)
