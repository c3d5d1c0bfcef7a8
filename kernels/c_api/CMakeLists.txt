target_sources(neonpool PRIVATE c_api.cpp)

if(NEONPOOL_TESTS)
  neonpool_add_test(c_api_test SOURCES c_api_test.cpp LIBRARIES neonpool)
endif()
