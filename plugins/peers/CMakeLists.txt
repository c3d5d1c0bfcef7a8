# One plug-in for each peer that is found. docs/peers.md says how they get here.
set(unpacked ${PROJECT_BINARY_DIR}/peers/root)
set(adapters ${PROJECT_BINARY_DIR}/lib/neonpool)
if(EXISTS ${unpacked})
  set(where PATHS ${unpacked}/usr NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
else()
  # The system's own release may not suit its adapter, so only ci/peers tries to build that.
  set(on_request EXCLUDE_FROM_ALL)
endif()

# add_peer(NAME HEADER path LIBRARIES name...): the targets NAME_adapter and NAME_direct, if all of
# the peer is there.
function(add_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER" "LIBRARIES")
  find_path(headers ${arg_HEADER} ${where} NO_CACHE PATH_SUFFIXES
            include include/${CMAKE_LIBRARY_ARCHITECTURE} include/${name} ${name})
  if(NOT headers)
    return()
  endif()
  foreach(library IN LISTS arg_LIBRARIES)
    find_library(${library}_file ${library} ${where} NO_CACHE
                 PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE})
    if(NOT ${library}_file)
      return()
    endif()
    list(APPEND files ${${library}_file})
  endforeach()
  add_library(peer_${name} INTERFACE)
  target_include_directories(peer_${name} SYSTEM INTERFACE ${headers})
  target_link_libraries(peer_${name} INTERFACE ${files})
  # Unlike a run path, this kind also finds the libraries that the peer itself needs.
  target_link_options(peer_${name} INTERFACE LINKER:--disable-new-dtags LINKER:--allow-shlib-undefined)

  add_library(${name}_adapter MODULE ${on_request} ${name}.cpp)
  target_include_directories(${name}_adapter PRIVATE ${PROJECT_SOURCE_DIR}/kernels/include)
  target_link_libraries(${name}_adapter PRIVATE peer_${name})
  set_target_properties(${name}_adapter PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${adapters})
  add_dependencies(peers ${name}_adapter)
  file(APPEND ${found} "${name}\n")

  # Shows the peer's bugs without the adapter. Some depend on the CPU, so it is no test, and is
  # built only on request.
  add_executable(${name}_direct EXCLUDE_FROM_ALL direct/${name}.cpp)
  target_link_libraries(${name}_direct PRIVATE peer_${name})

  if(name STREQUAL xnnpack)
    # No call gives its version, but Debian names the library after its date.
    file(REAL_PATH ${XNNPACK_file} file)
    set(version unknown)
    if(file MATCHES "\\.so\\.([0-9.]+)$")
      set(version ${CMAKE_MATCH_1})
    endif()
    target_compile_definitions(xnnpack_adapter PRIVATE XNNPACK_VERSION="${version}")
  endif()
endfunction()

# The peers' names, for ci/peers.
set(found ${CMAKE_CURRENT_BINARY_DIR}/found.txt)
file(WRITE ${found} "")

add_custom_target(peers)
add_peer(acl HEADER arm_compute/runtime/Tensor.h LIBRARIES arm_compute)
add_peer(onnxruntime HEADER onnxruntime_cxx_api.h LIBRARIES onnxruntime)
add_peer(xnnpack HEADER xnnpack.h LIBRARIES XNNPACK pthreadpool cpuinfo)
find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_peer(onednn HEADER oneapi/dnnl/dnnl.hpp LIBRARIES dnnl)
endif()
if(TARGET onednn_adapter)
  # By flag, not by file: the unpacked folder may have a libgomp too, and either will do.
  target_link_options(onednn_adapter PRIVATE ${OpenMP_CXX_FLAGS})
endif()

list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
set(with_peers ${PROJECT_BINARY_DIR}/bin/with-peers)
configure_file(with-peers.in ${with_peers} @ONLY)

if(NEONPOOL_TESTS)
  add_executable(adapters_test adapters_test.cpp)
  target_link_libraries(adapters_test PRIVATE harness_subjects neonpool_reference GTest::gtest_main)
  target_compile_definitions(adapters_test PRIVATE ADAPTERS="${adapters}")
  target_compile_options(adapters_test PRIVATE -O0)
  set_target_properties(adapters_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  foreach(peer acl onednn onnxruntime xnnpack)
    add_test(NAME Peers.${peer}
             COMMAND ${with_peers} $<TARGET_FILE:adapters_test> --gtest_filter=*/${peer})
    set_tests_properties(Peers.${peer} PROPERTIES SKIP_REGULAR_EXPRESSION "is not built")
    if(NEONPOOL_TARGET_IS_X86_64 AND peer MATCHES "onednn|xnnpack")
      add_test(NAME Peers.HeldToAvx2.${peer}
               COMMAND ${with_peers} $<TARGET_FILE:adapters_test> --gtest_filter=*/${peer})
      set_tests_properties(Peers.HeldToAvx2.${peer} PROPERTIES
                           SKIP_REGULAR_EXPRESSION "is not built" ENVIRONMENT "NEONPOOL_PEERS_AVX2=1;EXPECT_HELD=1")
    endif()
    if(TARGET ${peer}_adapter AND EXISTS ${unpacked})
      # Shrinking gives a case the signature that `verify` would. The differences are left out, since
      # some need FP16 kernels, which a CPU may lack.
      file(GLOB bugs CONFIGURE_DEPENDS faults/bugs/${peer}-*.json)
      add_test(NAME PeerFaults.KnownListCovers.${peer}
               COMMAND ${with_peers} $<TARGET_FILE:poolcheck> shrink --plugin ${adapters}/${peer}.so
                       --out ${CMAKE_CURRENT_BINARY_DIR}/failures
                       --known ${CMAKE_CURRENT_SOURCE_DIR}/faults/${peer}.known ${bugs})
    endif()
  endforeach()
  add_test(NAME PeerFaults.OurKernelsPass
           COMMAND poolcheck replay ${CMAKE_CURRENT_SOURCE_DIR}/faults)
endif()
