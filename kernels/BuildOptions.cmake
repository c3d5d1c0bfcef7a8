# The options that leave types, operations and layouts out of the library. They decide
# `algorithms`, the files of each instruction set, and the build_options.inc of src/common/built.h.
option(NEONPOOL_PORTABLE_BACKEND "Build the portable kernels even where others serve" ON)

# Declares a list option, whose default is all of its choices.
function(neonpool_list_option option what)
  list(JOIN ARGN ", " choices)
  set(${option} "${ARGN}" CACHE STRING "The ${what} to build, out of ${choices}")
  # A command line is easier to write with commas.
  string(REPLACE "," ";" given "${${option}}")
  set(unknown ${given})
  list(REMOVE_ITEM unknown ${ARGN})
  if(NOT "${unknown}" STREQUAL "" OR "${given}" STREQUAL "")
    message(FATAL_ERROR "${option} is '${${option}}', but must be a list out of ${choices}")
  endif()
  set(${what} ${given} PARENT_SCOPE)
endfunction()

neonpool_list_option(NEONPOOL_TYPES types f32 f16 bf16 u8 s8 s16)
neonpool_list_option(NEONPOOL_OPS ops max avg l2 indices unpool)
neonpool_list_option(NEONPOOL_LAYOUTS layouts nchw nhwc nc4hw4 nc8hw8 nc16hw16)

file(GLOB all_algorithms CONFIGURE_DEPENDS src/per_isa/algorithms/*.cpp)
set(algorithms ${all_algorithms})

macro(neonpool_only_with chosen pattern files)
  if(NOT "${chosen}" MATCHES "${pattern}")
    list(FILTER algorithms EXCLUDE REGEX "/(${files})[.]cpp$")
  endif()
endmacro()

neonpool_only_with("${ops}" "max|avg|l2|indices" "accumulator|costs|cycles|long_window|picked|separable|tiny|wide_rows|(argmax|ladder|nchw|nhwc)[a-z0-9_]*")
neonpool_only_with("${ops}" "max|indices" nhwc_scan)
neonpool_only_with("${ops}" indices "argmax[a-z_]*")
neonpool_only_with("${ops}" unpool "unpool_[a-z]*")
neonpool_only_with("${layouts}" nchw "nchw_[a-z]*")

set(indices false)
if("indices" IN_LIST ops)
  set(indices true)
  list(TRANSFORM ops REPLACE indices max) # They are a kind of max pooling.
endif()
set(lines "inline constexpr bool kBuiltIndices = ${indices};\n")
foreach(enum Type Op Layout)
  string(TOLOWER ${enum}s name)
  list(TRANSFORM ${name} PREPEND ${enum}:: OUTPUT_VARIABLE values)
  list(JOIN values ", " values)
  string(APPEND lines "inline constexpr unsigned kBuilt${enum}s = bits(${values});\n")
endforeach()
file(CONFIGURE OUTPUT build_options.inc CONTENT "@lines@" @ONLY)
