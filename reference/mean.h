// The exact result of an average or of L2, which can be compared with any number.
#pragma once

#include <cstdint>
#include <span>

namespace reference {

/// Σx ÷ divisor, or √(Σx² ÷ divisor), times `input_scale` ÷ `output_scale`.
struct MeanTerms {
  std::span<const double> taps;  ///< Finite, and within the range of FP32.
  std::int64_t divisor = 1;
  bool l2 = false;
  double input_scale = 1, output_scale = 1;
};

class Mean {
 public:
  explicit Mean(const MeanTerms& terms);

  /// The sign of this value minus `x`, which is always exact. An estimate with a proven error
  /// settles most comparisons, and unbounded integers settle the close ones.
  int compare(double x) const {
    if (estimate_ - x > radius_) return 1;
    if (x - estimate_ > radius_) return -1;
    return radius_ == 0 ? 0 : compare_exactly(x);
  }
  int compare_exactly(double x) const;

  double estimate() const { return estimate_; }
  /// Σ|x|, or Σx².
  double total() const { return total_; }
  /// What the result would be if no tap were negative.
  double magnitude() const { return magnitude_; }

 private:
  MeanTerms terms_;
  double estimate_ = 0, total_ = 0, magnitude_ = 0;
  double radius_ = 0;  ///< Bounds the estimate's error.
};

}  // namespace reference
