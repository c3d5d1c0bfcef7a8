# A switch that misses an enumerator is an error in every build, with or without a default.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror=switch> $<$<COMPILE_LANGUAGE:CXX>:-Werror=switch-enum>)
# The library is tuned and measured at this level. A release's usual -O3 makes it larger.
add_compile_options($<$<CONFIG:Release>:-O2>)
# A shared library exports what the headers mark with NEONPOOL_API. The version script also hides
# the standard library's templates, which ask to be visible.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(limit_exports $<$<PLATFORM_ID:Linux,Android>:LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map>)

# Validation. A shared OpenCL library carries its own copy, since the CPU library does not export it.
add_library(neonpool_resolve OBJECT src/common/axis.cpp src/common/elements.cpp src/common/forms.cpp
                                    src/common/resolve.cpp src/common/scaling.cpp)
target_include_directories(neonpool_resolve PRIVATE include ${PROJECT_SOURCE_DIR})
# These run at most once for each plan, and mostly build names, error messages and estimates.
set_source_files_properties(src/common/catalog.cpp src/common/epilogue.cpp src/common/forms.cpp
                            src/common/resolve.cpp src/per_isa/algorithms/costs.cpp
                            src/per_isa/algorithms/cycles.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-Os>)
set(never_throwing src/common/axis.cpp src/common/elements.cpp src/common/epilogue.cpp src/common/forms.cpp
                   src/common/pixels.cpp src/common/scaling.cpp src/common/shares.cpp src/common/tiling.cpp)
set_property(SOURCE ${never_throwing} APPEND PROPERTY COMPILE_OPTIONS -fno-exceptions)
# Only the tables for unwinding that exceptions need. As in the kernels, a debugger gets its own from -g.
set_property(SOURCE ${never_throwing} src/common/catalog.cpp src/common/resolve.cpp
             APPEND PROPERTY COMPILE_OPTIONS -fno-unwind-tables -fno-asynchronous-unwind-tables)

add_library(neonpool $<TARGET_OBJECTS:neonpool_resolve> src/common/catalog.cpp src/common/cpu.cpp
                     src/common/epilogue.cpp src/common/index_runs.cpp src/common/indices.cpp
                     src/common/parallel.cpp src/common/pixels.cpp src/common/plan.cpp
                     src/common/shares.cpp src/common/tiling.cpp)
add_library(neonpool::neonpool ALIAS neonpool)
target_compile_features(neonpool PUBLIC cxx_std_20)
target_compile_definitions(neonpool PRIVATE NEONPOOL_VERSION="${PROJECT_VERSION}")
target_include_directories(neonpool PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                                    PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_options(neonpool PRIVATE ${limit_exports})
if(NEONPOOL_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(neonpool PRIVATE OpenMP::OpenMP_CXX)
endif()

include(BuildOptions.cmake)
include(InstructionSets.cmake)

if(NEONPOOL_OPENCL)
  add_subdirectory(opencl)
endif()
add_subdirectory(c_api)
add_subdirectory(examples)
if(NEONPOOL_TESTS)
  add_subdirectory(tests)
endif()
