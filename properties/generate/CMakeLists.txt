find_package(rapidcheck REQUIRED)
add_library(poolcheck_generate STATIC data.cpp generator.cpp genes.cpp recipe.cpp)
target_link_libraries(poolcheck_generate PUBLIC poolcheck_trial PRIVATE rapidcheck Boost::headers)
