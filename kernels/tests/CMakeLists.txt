find_package(Threads REQUIRED)
include_directories(${PROJECT_SOURCE_DIR})
neonpool_add_test(library_test SOURCES adaptive_test.cpp bf16_test.cpp choice_test.cpp description_test.cpp
                                       division_test.cpp indices_test.cpp parts_test.cpp plan_test.cpp
                                       quick_max_test.cpp threads_test.cpp ties_test.cpp tiles_test.cpp wide_test.cpp
                                       winners_test.cpp workspace_test.cpp
                  LIBRARIES neonpool Threads::Threads)
neonpool_add_test(allocation_test SOURCES allocation_test.cpp LIBRARIES neonpool)

# The vector layer's tests, compiled as each instruction set's kernels are.
set(simd_objects "")
foreach(isa IN LISTS instruction_sets)
  add_library(simd_checks_${isa} OBJECT ../src/per_isa/simd/checks.cpp)
  target_include_directories(simd_checks_${isa} PRIVATE ../include ${CMAKE_CURRENT_BINARY_DIR}/..)
  target_compile_definitions(simd_checks_${isa} PRIVATE $<TARGET_PROPERTY:neonpool_${isa},COMPILE_DEFINITIONS>)
  target_compile_options(simd_checks_${isa} PRIVATE $<TARGET_PROPERTY:neonpool_${isa},COMPILE_OPTIONS>)
  list(APPEND simd_objects $<TARGET_OBJECTS:simd_checks_${isa}>)
endforeach()
neonpool_add_test(simd_test SOURCES ../src/per_isa/simd/simd_test.cpp ${simd_objects}
                  LIBRARIES neonpool)
target_include_directories(simd_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/..)
target_sources(simd_test PRIVATE ../src/common/cpu.cpp ../src/common/elements.cpp)
if("${CMAKE_CXX_FLAGS} ${NEONPOOL_INSTRUMENT}" MATCHES "-fsanitize=address")
  target_compile_definitions(simd_test PRIVATE NEONPOOL_TEST_UNDER_ASAN)
endif()

foreach(isa avx2 neon_fp16 neon_fhm)
  if(TARGET neonpool_${isa} AND NOT NEONPOOL_KERNEL_OPTIMIZATION STREQUAL "-O0")
    add_test(NAME Symbols.${isa}_code_is_not_shared
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-symbols ${CMAKE_NM} ${isa}
                     $<TARGET_OBJECTS:neonpool_${isa}>
             COMMAND_EXPAND_LISTS)
  endif()
endforeach()

# The libraries' own objects, linked as BUILD_SHARED_LIBS links them. That costs no second build.
function(add_shared_copy library)
  add_library(${library}_shared SHARED $<TARGET_OBJECTS:${library}> $<TARGET_OBJECTS:neonpool_resolve> ${ARGN})
  set_target_properties(${library}_shared PROPERTIES LINKER_LANGUAGE CXX)
  target_link_options(${library}_shared PRIVATE ${limit_exports} LINKER:--no-undefined
                                                $<TARGET_PROPERTY:neonpool,INTERFACE_LINK_OPTIONS>)
  add_test(NAME Symbols.${library}_exports_its_api_only
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-exports ${CMAKE_NM} $<TARGET_FILE:${library}_shared>
                   ${CMAKE_CURRENT_SOURCE_DIR}/${library}.exports)
endfunction()

list(TRANSFORM instruction_sets REPLACE ".+" "$<TARGET_OBJECTS:neonpool_\\0>" OUTPUT_VARIABLE kernel_objects)
add_shared_copy(neonpool ${kernel_objects})
if(NEONPOOL_OPENMP)
  target_link_libraries(neonpool_shared PRIVATE OpenMP::OpenMP_CXX)
endif()
if(NEONPOOL_OPENCL)
  find_package(OpenCL REQUIRED)
  add_shared_copy(neonpool_opencl)
  target_link_libraries(neonpool_opencl_shared PRIVATE neonpool_shared OpenCL::OpenCL)
endif()

if(NEONPOOL_TARGET_IS_AARCH64)
  add_test(NAME Configure.ARM64_with_a_users_mcpu
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-configure ${CMAKE_NM} ${CMAKE_COMMAND} ${PROJECT_SOURCE_DIR}
                   -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_C_COMPILER_TARGET=${CMAKE_C_COMPILER_TARGET}
                   -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_COMPILER_TARGET=${CMAKE_CXX_COMPILER_TARGET})
endif()
