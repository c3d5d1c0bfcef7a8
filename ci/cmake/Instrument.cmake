# Included into the project for coverage and for sanitizers under QEMU, where instrumented tools
# would be too slow. It builds the library alone with the flags in NEONPOOL_INSTRUMENT.
function(neonpool_instrument)
  separate_arguments(flags UNIX_COMMAND "${NEONPOOL_INSTRUMENT}")
  get_property(targets DIRECTORY kernels PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    target_compile_options(${target} PRIVATE ${flags})
  endforeach()
  target_link_options(neonpool INTERFACE ${flags})
endfunction()
cmake_language(DEFER CALL neonpool_instrument)
