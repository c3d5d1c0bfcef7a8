# Each folder is one library; headers are included as "folder/name.h".
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
