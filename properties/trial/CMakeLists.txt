add_library(poolcheck_trial STATIC buffer.cpp executor.cpp guarded_plan.cpp reframe.cpp traits.cpp
                                   trial.cpp)
target_link_libraries(poolcheck_trial PUBLIC poolcheck_cases neonpool_reference)
