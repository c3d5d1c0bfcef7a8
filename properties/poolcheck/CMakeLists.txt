add_library(poolcheck_commands STATIC file_commands.cpp session.cpp verify.cpp)
target_link_libraries(poolcheck_commands PUBLIC poolcheck_report)

add_executable(poolcheck main.cpp)
target_link_libraries(poolcheck PRIVATE poolcheck_commands CLI11::CLI11)
# Parsing flags is slow to optimize, and takes no time to run.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
