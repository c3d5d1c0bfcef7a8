add_library(neonpool src/axis.cpp src/catalog.cpp src/epilogue.cpp src/half.cpp src/indices.cpp
                     src/plan.cpp src/resolve.cpp src/scaling.cpp src/tiling.cpp)
add_library(neonpool::neonpool ALIAS neonpool)
target_compile_features(neonpool PUBLIC cxx_std_20)
target_compile_definitions(neonpool PRIVATE NEONPOOL_VERSION="${PROJECT_VERSION}")
target_include_directories(neonpool PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(NEONPOOL_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(neonpool PRIVATE OpenMP::OpenMP_CXX)
endif()

set(NEONPOOL_KERNEL_OPTIMIZATION -O2 CACHE STRING "The kernels' optimization, in any build type")
file(GLOB algorithms CONFIGURE_DEPENDS src/algorithms/*.cpp)

# Builds every algorithm for one instruction set, in the namespace of that name.
function(neonpool_add_isa isa)
  set(target neonpool_${isa})
  set(sources ${algorithms})
  if(isa STREQUAL "neon_fp16")
    list(FILTER sources EXCLUDE REGEX "unpool_[a-z]*\\.cpp$")
  endif()
  add_library(${target} OBJECT ${sources})
  target_include_directories(${target} PRIVATE include src)
  target_compile_definitions(
    ${target} PRIVATE NEONPOOL_ISA=${isa} NEONPOOL_PORTABLE=$<STREQUAL:${isa},portable>
                      NEONPOOL_FP16=$<STREQUAL:${isa},neon_fp16>)
  # Always optimized: otherwise the standard library's inline functions would be emitted with this
  # instruction set, and the linker could choose those copies for everyone.
  target_compile_options(${target} PRIVATE ${NEONPOOL_KERNEL_OPTIMIZATION} -fno-math-errno -ffp-contract=fast ${ARGN})
  # The loops' parameters and blocks of vectors belong in registers, however large their structs.
  target_compile_options(
    ${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=1024>)
  target_sources(neonpool PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

neonpool_add_isa(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # These passes of GCC undo post-indexed and register-offset addresses, or move arithmetic away
  # from its loads, which costs register copies and spills.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(tuning -fno-ivopts -fno-tree-slsr -fno-tree-ter -fno-tree-reassoc -fno-schedule-insns)
  endif()
  neonpool_add_isa(neon ${tuning})
  neonpool_add_isa(neon_fp16 ${tuning} -march=armv8.2-a+fp16)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  neonpool_add_isa(avx2 -mavx2 -mfma -mf16c)
endif()

if(NEONPOOL_OPENCL)
  add_subdirectory(opencl)
endif()
add_subdirectory(c_api)
add_subdirectory(examples)
if(NEONPOOL_TESTS)
  add_subdirectory(tests)
endif()
