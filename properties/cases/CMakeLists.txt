add_library(poolcheck_cases STATIC
  case_reader.cpp case_writer.cpp descriptor.cpp element.cpp failure_json.cpp files.cpp
  geometry.cpp json.cpp json_field.cpp limits.cpp npy.cpp text.cpp)
target_include_directories(poolcheck_cases PUBLIC ..)
target_link_libraries(poolcheck_cases PUBLIC neonpool fmt::fmt nlohmann_json::nlohmann_json)
