add_library(poolcheck_checks STATIC
  check.cpp every_tap.cpp expectation.cpp explain.cpp indices.cpp invariance.cpp padding.cpp probe.cpp)
target_link_libraries(poolcheck_checks PUBLIC poolcheck_trial)
