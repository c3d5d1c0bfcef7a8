add_library(neonpool INTERFACE)
add_library(neonpool::neonpool ALIAS neonpool)
target_include_directories(neonpool INTERFACE include)
