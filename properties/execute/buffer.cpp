#include "properties/execute/buffer.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <utility>

/// Null without AddressSanitizer.
extern "C" [[gnu::weak]] void* first_poisoned(void* memory,
                                              std::size_t bytes) asm("__asan_region_is_poisoned");

namespace poolcheck {
namespace {

constexpr std::size_t kGuard = 1 << 22;
constexpr std::size_t kMargin = 512;
constexpr std::size_t kLeastCapacity = 1 << 20;

/// Far tensors start this far apart, and their slices 4 GiB or more, so that none meets another.
constexpr std::size_t kFarSpacing = 1 << 28;
constexpr int kMostFarTensors = 16;

/// Calls `use` with a pointer to elements of this size.
template <class Use>
void as_elements(std::byte* memory, std::size_t size, Use use) {
  if (size == 4) return use(reinterpret_cast<std::uint32_t*>(memory));
  if (size == 2) return use(reinterpret_cast<std::uint16_t*>(memory));
  use(reinterpret_cast<std::uint8_t*>(memory));
}

std::uintptr_t address_of(const std::byte* memory) { return std::bit_cast<std::uintptr_t>(memory); }

std::span<std::byte> pages_around(std::span<std::byte> memory) {
  const std::size_t lead = address_of(memory.data()) % page_size();
  return {memory.data() - lead, round_up(lead + memory.size(), page_size())};
}

/// The start of some 128 GiB that nothing uses, in an address space of 48 bits or else of 39.
/// Only the slices get mapped: an emulator would spend seconds on reserving it all.
std::byte* far_space() {
  static std::byte* const start = []() -> std::byte* {
    for (const int bit : {45, 37}) {
      auto* address = std::bit_cast<std::byte*>(std::uintptr_t{1} << bit);
      // QEMU maps addresses that lie beyond the space which AddressSanitizer found there.
      if (first_poisoned != nullptr && first_poisoned(address, 1) != nullptr) continue;
      if (reserve_pages_at(address, page_size())) return address;
    }
    return nullptr;
  }();
  return start;
}

}  // namespace

bool Buffer::can_place_far() { return far_space() != nullptr; }

/// Visits each stretch of elements without a gap: its memory, and its count.
template <class Visit>
void Buffer::for_each_stretch(Visit visit) const {
  if (grid_->size() == 0) return;
  Grid starts = grid_->of_blocks();
  const auto order = starts.order();
  Int count = grid_->block;
  for (std::size_t i = order.size(); i-- > 0;) {
    const int axis = order[i];
    if (starts.extents[axis] > 1 && starts.strides[axis] != count) break;
    count *= std::exchange(starts.extents[axis], 1);
  }
  starts.for_each([&](const Point& p) { visit(begin_ + starts.offset(p) * element_size_, count); });
}

void Buffer::place_near(std::size_t bytes, const Placement& placement, std::size_t spare) {
  const std::size_t offset = placement.offset * element_size_;
  const std::size_t size = kMargin + bytes + round_up(spare, element_size_) + offset;
  if (size > usable_.size()) {
    const std::size_t capacity = round_up(size, kLeastCapacity);
    pages_ = reserve_pages(capacity + 2 * kGuard);
    usable_ = {pages_.get() + kGuard, capacity};
    if (!protect(usable_, Access::write)) throw std::bad_alloc();
  }
  poisoned_ = {placement.guard_before ? usable_.first(size) : usable_.last(size)};
  begin_ = poisoned_[0].data() + (placement.guard_before ? offset : kMargin);
}

void Buffer::place_far(std::size_t spare) {
  if (!can_place_far()) throw std::bad_alloc();
  for (int i = 0; i < kMostFarTensors && far_pages_.empty(); ++i) {
    std::byte* start = far_space() + i * kFarSpacing;
    if (Pages claim = reserve_pages_at(start, page_size())) far_pages_.push_back(claim);
    begin_ = start + kGuard;
  }
  poisoned_.clear();
  for_each_stretch([&](std::byte* memory, Int count) {
    if (poisoned_.empty() || memory - poisoned_.back().data() > std::ptrdiff_t{1} << 31) {
      poisoned_.emplace_back(memory - kMargin, 0);
    }
    poisoned_.back() = {poisoned_.back().data(), memory + count * element_size_ + spare + kMargin};
  });
  for (const std::span<std::byte> piece : poisoned_) {
    const std::span<std::byte> pages = pages_around(piece);
    far_pages_.push_back(reserve_pages_at(pages.data(), pages.size()));
    if (!far_pages_.back() || !protect(pages, Access::write)) throw std::bad_alloc();
  }
}

void Buffer::place(const Grid& grid, std::size_t element_size, const Placement& placement,
                   std::size_t spare) {
  unprotect();
  far_pages_.clear();
  const std::size_t bytes = grid.span() * element_size;
  grid_ = grid;
  element_size_ = element_size;
  poison_ = placement.poison;
  if (placement.far && bytes > std::size_t{1} << 32) {
    place_far(spare);
  } else {
    place_near(bytes, placement, spare);
  }
  end_ = begin_ + bytes;
  for (const auto piece : poisoned_) std::memset(piece.data(), poison_, piece.size());
}

void Buffer::give(std::span<const Bits> elements) {
  const Bits* next = elements.data();
  for_each_stretch([&](std::byte* memory, Int count) {
    as_elements(memory, element_size_, [&](auto* to) { std::copy_n(next, count, to); });
    next += count;
  });
  read_only_ = true;
  for (const auto piece : poisoned_) {
    if (!protect(pages_around(piece), Access::read)) throw std::bad_alloc();
  }
}

void Buffer::fence() {
  if (!far_pages_.empty()) return;
  std::byte* gap = begin_;
  for_each_stretch([&](std::byte* memory, Int count) {
    std::byte* first = usable_.data() + round_up(gap - usable_.data(), page_size());
    std::byte* last = memory - address_of(memory) % page_size();
    if (first < last) fenced_ |= protect({first, last}, Access::none);
    gap = memory + count * element_size_;
  });
}

void Buffer::unprotect() {
  if (!fenced_ && !read_only_) return;
  for (const auto piece : poisoned_) protect(pages_around(piece), Access::write);
  fenced_ = read_only_ = false;
}

Elements Buffer::take() {
  unprotect();
  Elements elements(grid_->size());
  Bits* next = elements.data();
  for_each_stretch([&](std::byte* memory, Int count) {
    as_elements(memory, element_size_, [&](auto* from) { next = std::copy_n(from, count, next); });
    std::memset(memory, poison_, count * element_size_);
  });
  grid_->set_filler(elements, 0);
  return elements;
}

std::optional<std::ptrdiff_t> Buffer::first_stray() const {
  const auto is_poison = [this](std::byte byte) { return byte == std::byte{poison_}; };
  for (const auto piece : poisoned_) {
    // All bytes are equal if each equals the next, which memcmp finds out fastest.
    if (!is_poison(piece[0]) ||
        std::memcmp(piece.data(), piece.data() + 1, piece.size() - 1) != 0) {
      return &*std::ranges::find_if_not(piece, is_poison) - begin_;
    }
  }
  return {};
}

Region Buffer::region() const {
  Region region{.begin = address_of(begin_), .end = address_of(end_), .read_only = read_only_};
  if (!far_pages_.empty()) return region;
  region.readable_begin = address_of(usable_.data());
  region.readable_end = region.readable_begin + (fenced_ ? 0 : usable_.size());
  region.guards_begin = region.readable_begin - kGuard;
  region.guards_end = region.readable_begin + usable_.size() + kGuard;
  return region;
}

}  // namespace poolcheck
