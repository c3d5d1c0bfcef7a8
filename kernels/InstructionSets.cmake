# The one definition of the instruction sets. Each is a build of src/per_isa, and a line of the
# generated instruction_sets.inc, from which src/common/catalog.cpp lists the kernels.
include(CheckCXXSymbolExists)

set(NEONPOOL_KERNEL_OPTIMIZATION -O2 CACHE STRING "The kernels' optimization, in any build type")
set(instruction_sets "")
set(catalog_lines "")

# neonpool_add_isa(NAME BACKEND name IF function [FP16] [FHM] [ONLY file...] [OPTIONS flag...])
#   NAME     the namespace, and with dashes the start of its kernels' names
#   BACKEND  the `Backend`, which is also the vector layer's header
#   IF       the function of src/common/cpu.h that says whether this CPU can run it
#   FP16     it has FP16 arithmetic, and holds only the code that gains from that
#   FHM      it also multiplies FP16 into sums of FP32, and holds only the code that gains from that
#   ONLY     the files of src/per_isa/algorithms that it has, if not all
function(neonpool_add_isa isa)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FP16;FHM" "BACKEND;IF" "ONLY;OPTIONS")
  set(target neonpool_${isa})
  set(sources ${algorithms})
  if(arg_FP16)
    list(FILTER sources EXCLUDE REGEX "unpool_[a-z]*\\.cpp$")
  endif()
  if(NOT arg_BACKEND STREQUAL neon)
    list(FILTER sources EXCLUDE REGEX "nhwc_rgb\\.cpp$") # Only NEON's loads part three channels.
  endif()
  if(NOT arg_BACKEND STREQUAL "avx2")
    # On NEON, nhwc_overlap gains a tenth on N1 in the mean, nothing on V2, and loses on A55.
    list(FILTER sources EXCLUDE REGEX "(quick_max|nhwc_overlap)\\.cpp$")
  endif()
  if(arg_BACKEND STREQUAL "portable")
    list(FILTER sources EXCLUDE REGEX "(nchw_same|picked)\\.cpp$") # They are all unrolled loops and shuffles.
  endif()
  if(arg_ONLY)
    list(JOIN arg_ONLY | files)
    list(FILTER sources INCLUDE REGEX "/(${files})\\.cpp$")
  endif()
  add_library(${target} OBJECT ${sources})
  foreach(file IN LISTS all_algorithms)
    cmake_path(GET file STEM name)
    string(TOUPPER NEONPOOL_HAS_${name} macro)
    target_compile_definitions(${target} PRIVATE ${macro}=$<IN_LIST:${file},$<TARGET_PROPERTY:${target},SOURCES>>)
  endforeach()
  target_include_directories(${target} PRIVATE include ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${target} PRIVATE NEONPOOL_ISA=${isa} NEONPOOL_FP16=$<BOOL:${arg_FP16}>
                                              NEONPOOL_FHM=$<BOOL:${arg_FHM}>)
  foreach(backend neon avx2 portable)
    string(TOUPPER NEONPOOL_${backend} macro)
    target_compile_definitions(${target} PRIVATE ${macro}=$<STREQUAL:${backend},${arg_BACKEND}>)
  endforeach()
  # Always optimized: otherwise the standard library's inline functions would be emitted with this
  # instruction set, and the linker could choose those copies for everyone.
  target_compile_options(
    ${target} PRIVATE ${NEONPOOL_KERNEL_OPTIMIZATION} -fno-math-errno -ffp-contract=fast ${arg_OPTIONS})
  # Nothing here throws, and the tables for unwinding would be a tenth of the code. A debugger
  # gets its own from -g.
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-unwind-tables -fno-asynchronous-unwind-tables)
  # The loops' parameters and blocks of vectors belong in registers, however large their structs.
  target_compile_options(
    ${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=1024>)
  target_sources(neonpool PRIVATE $<TARGET_OBJECTS:${target}>)

  string(REPLACE _ - prefix ${isa}/)
  string(APPEND catalog_lines "NEONPOOL_INSTRUCTION_SET(${isa}, \"${prefix}\", ${arg_BACKEND}, ${arg_IF})\n")
  list(APPEND instruction_sets ${isa})
  return(PROPAGATE catalog_lines instruction_sets)
endfunction()

# The compiler knows its target. CMAKE_SYSTEM_PROCESSOR is only what somebody chose to call it.
check_cxx_symbol_exists(__aarch64__ "" NEONPOOL_TARGET_IS_AARCH64)
check_cxx_symbol_exists(__x86_64__ "" NEONPOOL_TARGET_IS_X86_64)

# In the order in which a plan tries them.
set(portable "")
if(NEONPOOL_TARGET_IS_AARCH64)
  set(tuning "")
  set(unpadded "")
  set(fp16 -march=armv8.2-a+fp16)
  set(fhm -march=armv8.2-a+fp16+fp16fml)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # These passes undo post-indexed and register-offset addresses, or move arithmetic away from
    # its loads, which costs register copies and spills.
    set(tuning -fno-ivopts -fno-tree-slsr -fno-tree-ter -fno-tree-reassoc -fno-schedule-insns)
    # Padding to 8 or 16 bytes aligns nothing that a core fetches by, and is 1% of the code.
    set(unpadded -falign-functions=4 -falign-loops=4)
    list(APPEND tuning ${unpadded})
    # The drivers that all files share would be copied into each, for no gain.
    list(APPEND tuning -fno-ipa-cp -fno-ipa-sra)
    # That pass would put all additions of a turn before its loads, which A55 cannot overlap.
    set_property(SOURCE src/per_isa/algorithms/accumulator.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-code-hoisting)
    # GCC warns if a user's -mcpu names a core of another architecture, so ours comes last and
    # agrees. It changes no code: -march decides the instructions, and -mtune their order.
    list(APPEND fp16 -mcpu=cortex-a55 -mtune=generic)
    list(APPEND fhm -mcpu=cortex-a55+fp16fml -mtune=generic)
  endif()
  if("f16" IN_LIST types AND "avg" IN_LIST ops)
    neonpool_add_isa(neon_fhm BACKEND neon IF has_neon_fhm FP16 FHM
                     ONLY table finish accumulator long_window nhwc_fold nhwc_passes nchw_lines OPTIONS ${tuning} ${fhm})
  endif()
  if("f16" IN_LIST types AND ops MATCHES "max|avg")
    neonpool_add_isa(neon_fp16 BACKEND neon IF has_neon_fp16 FP16 OPTIONS ${tuning} ${fp16})
    if("bf16" IN_LIST types AND "max" IN_LIST ops)
      target_sources(neonpool_neon_fp16 PRIVATE src/per_isa/bf16_as_f16.cpp)
      string(APPEND catalog_lines
             "NEONPOOL_FURTHER_KERNELS(neon_fp16::bf16_as_f16, \"neon-fp16/\", neon, has_neon_fp16)\n")
    endif()
  endif()
  neonpool_add_isa(neon BACKEND neon IF has_baseline OPTIONS ${tuning})
  # Every such CPU has NEON, so the portable kernels are only a second opinion: the general ones do.
  set(portable ONLY table finish separable argmax argmax_slabs unpool_scatter OPTIONS ${unpadded})
  # Nor need they be fast. The others would grow at -Os, which stops inlining the vectors' functions.
  set_property(SOURCE src/per_isa/algorithms/finish.cpp src/per_isa/algorithms/unpool_scatter.cpp APPEND
               PROPERTY COMPILE_OPTIONS $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,neonpool_portable>:-Os>)
elseif(NEONPOOL_TARGET_IS_X86_64)
  # That pass of GCC moves merges away from their loads, and 16 registers then spill.
  neonpool_add_isa(avx2 BACKEND avx2 IF has_avx2 OPTIONS -mavx2 -mfma -mf16c $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
endif()
if(NEONPOOL_PORTABLE_BACKEND OR NOT instruction_sets)
  # GCC overrates the size of the small functions on vectors, and calling them takes more code.
  neonpool_add_isa(portable BACKEND portable IF has_baseline ${portable}
                   OPTIONS $<$<CXX_COMPILER_ID:GNU>:--param=early-inlining-insns=200>)
endif()

file(CONFIGURE OUTPUT instruction_sets.inc CONTENT "@catalog_lines@" @ONLY)
