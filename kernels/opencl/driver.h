// The OpenCL C API with owners and exceptions. The Khronos C++ bindings would do the same, but
// their inline functions change with macros, and would clash with a user's differently set copy.
#pragma once

#include <memory>
#include <new>
#include <string>
#include <type_traits>

#include "neonpool/opencl.h"

namespace neonpool::opencl::driver {

template <auto release>
struct Release {
  void operator()(auto* object) const { release(object); }
};
template <class Handle, auto release>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Release<release>>;

using Context = Owner<cl_context, clReleaseContext>;
using Event = Owner<cl_event, clReleaseEvent>;
using Kernel = Owner<cl_kernel, clReleaseKernel>;
using Memory = Owner<cl_mem, clReleaseMemObject>;
using Program = Owner<cl_program, clReleaseProgram>;
using Queue = Owner<cl_command_queue, clReleaseCommandQueue>;

/// Thrown inside the back end. `guarded` turns it into the status that callers see.
struct Failure {
  Status status;
};

[[noreturn]] void fail(StatusCode code, std::string message);
/// Fails with the call's name and the error's, unless `error` is CL_SUCCESS.
void check(cl_int error, const char* call);
void check(Status status);

template <class Body>
auto guarded(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const Failure& failure) {
    return failure.status;
  } catch (const std::bad_alloc&) {
    return Status::from_literal(StatusCode::out_of_memory, "out of host memory");
  }
}

/// Calls one of the clCreate functions, whose last argument receives the error.
template <class Owned>
Owned create(const char* call, auto function, auto... arguments) {
  cl_int error = CL_SUCCESS;
  Owned made(function(arguments..., &error));
  check(error, call);
  return made;
}

/// Calls one of the clGet...Info functions.
template <class T>
T query(const char* call, auto function, auto... arguments) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), call);
    value.resize(size);
    check(function(arguments..., size, value.data(), nullptr), call);
    value.erase(value.find_last_not_of('\0') + 1);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
    check(function(arguments..., sizeof(T), static_cast<void*>(&value), nullptr), call);
  }
  return value;
}

/// An empty wait list must be null.
inline const cl_event* list(std::span<const cl_event> events) {
  return events.empty() ? nullptr : events.data();
}

/// Null for no bytes.
Memory allocate(cl_context context, std::size_t bytes);
/// Both block until the bytes have moved, and return the command's event.
Event write(cl_command_queue queue, Buffer to, const void* from, std::size_t bytes);
Event read(cl_command_queue queue, Buffer from, void* to, std::size_t bytes);

}  // namespace neonpool::opencl::driver
