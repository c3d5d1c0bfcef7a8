# Included into the project by ci/coverage. It instruments the library alone, without optimization,
# so that the counts belong to the lines as written.
function(neonpool_instrument)
  get_property(targets DIRECTORY kernels PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    target_compile_options(${target} PRIVATE --coverage -O0 -fprofile-abs-path)
  endforeach()
  # Workers leave through _exit, and write their counts with this function first.
  target_link_options(poolcheck PRIVATE --coverage -u __gcov_dump)
endfunction()
cmake_language(DEFER CALL neonpool_instrument)
