#include "reference/mean.h"

#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

namespace reference {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

/// A number with no rounding: whole × 2^exponent.
class Exact {
 public:
  explicit Exact(double x) {
    if (x == 0) return;
    const auto significand = static_cast<std::int64_t>(std::frexp(x, &exponent_) * 0x1p53);
    const int zeros = std::countr_zero(static_cast<std::uint64_t>(significand));
    whole_ = significand >> zeros;
    exponent_ += zeros - 53;
  }

  Exact& operator+=(Exact other) {
    Exact& coarser = exponent_ > other.exponent_ ? *this : other;
    const int shift = std::abs(exponent_ - other.exponent_);
    coarser.whole_ <<= shift;
    coarser.exponent_ -= shift;
    whole_ += other.whole_;
    return *this;
  }

  Exact operator*(const Exact& other) const {
    Exact product = *this;
    product.whole_ *= other.whole_;
    product.exponent_ += other.exponent_;
    return product;
  }

  int sign() const { return whole_.sign(); }

 private:
  Integer whole_;
  int exponent_ = 0;
};

}  // namespace

Mean::Mean(const MeanTerms& terms) : terms_(terms) {
  double sum = 0;
  double total = 0;
  for (const double x : terms.taps) {
    sum += x;
    total += terms.l2 ? x * x : std::abs(x);
  }
  total_ = total;
  const auto divisor = static_cast<double>(terms.divisor);
  const double scale = terms.input_scale / terms.output_scale;
  magnitude_ = (terms.l2 ? std::sqrt(total_ / divisor) : total_ / divisor) * scale;
  estimate_ = terms.l2 ? magnitude_ : sum / divisor * scale;
  // Each operation above is off by at most 2^-53 of the magnitude. FP32's range is so much
  // narrower than a double's that none of them overflows or underflows.
  radius_ = static_cast<double>(terms.taps.size() + 8) * 0x1p-52 * magnitude_;
}

int Mean::compare_exactly(double x) const {
  if (terms_.l2 && x < 0) return 1;
  const auto power = [&](double base) {
    return terms_.l2 ? Exact(base) * Exact(base) : Exact(base);
  };
  Exact sum(0);
  for (const double tap : terms_.taps) sum += power(tap);
  Exact other = power(x) * Exact(-static_cast<double>(terms_.divisor));
  if (terms_.input_scale != terms_.output_scale) {
    sum = sum * power(terms_.input_scale);
    other = other * power(terms_.output_scale);
  }
  sum += std::move(other);
  return sum.sign();
}

}  // namespace reference
