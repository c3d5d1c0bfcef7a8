cmake_minimum_required(VERSION 3.25)
project(neonpool VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Pooling kernels for Arm NEON, and the harness that checks them")

include(CMakeDependentOption)
include(GNUInstallDirs)
include(ci/cmake/Embed.cmake)

option(NEONPOOL_TOOLS "Build poolcheck and poolbench" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(NEONPOOL_TESTS "Build the tests" ON NEONPOOL_TOOLS OFF)
option(NEONPOOL_OPENMP "Run Plan::run_parallel on OpenMP" ${PROJECT_IS_TOP_LEVEL})
option(NEONPOOL_OPENCL "Build the OpenCL back end" OFF)
option(NEONPOOL_WERROR "Treat warnings as errors" OFF)

# Everything set here is scoped to this folder, so that nothing reaches a project that embeds us.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${NEONPOOL_WERROR})
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -Wno-psabi
                    -Werror=switch)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()

if(NEONPOOL_TESTS)
  enable_testing()
  include(ci/cmake/Testing.cmake)
endif()

add_subdirectory(kernels)
if(NEONPOOL_TOOLS)
  # A cross build uses the host's headers, which only CMake's own module finds.
  if(POLICY CMP0167)
    cmake_policy(SET CMP0167 OLD)
  endif()
  find_package(Boost REQUIRED)
  find_package(CLI11 REQUIRED)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
  add_subdirectory(reference)
  add_subdirectory(harness)
  add_subdirectory(plugins)
  add_subdirectory(properties)
  add_subdirectory(bench)
  add_subdirectory(ci/released)
  # One unit for each: their files mostly parse the same large headers.
  set_target_properties(
    neonpool_reference harness_cases harness_io harness_os harness_subjects poolcheck_checks
    poolcheck_commands poolcheck_generate poolcheck_report poolcheck_runner poolcheck_shrink
    poolcheck_diagnose poolcheck_execute poolcheck_triage
    PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
include(ci/cmake/Install.cmake)
