// How the library reports errors. It never aborts, prints or exits.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace neonpool {

enum class StatusCode {
  ok,
  invalid_description,  ///< The description breaks the contract.
  unsupported,          ///< The back end or kernel that was asked for cannot run it here.
  invalid_argument,     ///< A null tensor, a workspace that is too small, a part that is not there.
  invalid_index,        ///< An index that names no real place.
  out_of_memory,
  device_error,  ///< The OpenCL driver reported a failure.
};

/// Success, or what went wrong.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(StatusCode code, std::string message) : code_(code), text_(std::move(message)) {}

  /// An error whose text is a string literal. Making one allocates nothing.
  static Status from_literal(StatusCode code, const char* message) {
    Status status;
    status.code_ = code;
    status.literal_ = message;
    return status;
  }

  bool ok() const { return code_ == StatusCode::ok; }
  explicit operator bool() const { return ok(); }
  StatusCode code() const { return code_; }
  /// Names the field and the value at fault. Null-terminated; empty on success.
  std::string_view message() const { return literal_ != nullptr ? literal_ : text_.c_str(); }

 private:
  StatusCode code_ = StatusCode::ok;
  const char* literal_ = nullptr;
  std::string text_;
};

/// A value, or the error that prevented it. Test it before dereferencing it.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status error) : status_(std::move(error)) {}

  bool ok() const { return value_.has_value(); }
  explicit operator bool() const { return ok(); }
  const Status& status() const { return status_; }

  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T operator*() && { return std::move(*value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace neonpool
