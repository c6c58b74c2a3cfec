#include "vectors.hpp"

#include <hpcweave/dsl/segments.hpp>

#include <map>
#include <mutex>
#include <utility>

namespace hpcweave::dsl {
namespace {

using hpcweave::detail::Vector;

constexpr Index length = Segments::length;
using Segment = std::array<double, length>;

/// What the first places hold once the segment has been halved down to `Places`.
template <Index Places> void halve(const double* terms, Vector& sums) {
  if constexpr (Places == length) {
    sums = *hpcweave::detail::vector_at(terms);
  } else {
    Vector others;
    halve<2 * Places>(terms, sums);
    halve<2 * Places>(terms + Places, others);
    sums += others;
  }
}

HPCWEAVE_ANY_VECTORS void sum_segments(const double* terms, Index count, double* sums) {
  for (Index i = 0; i < count; ++i) {
    Vector left;
    halve<hpcweave::detail::vector_length>(terms + i * length, left);
    sums[i] = hpcweave::detail::total_of(left);
  }
}

} // namespace

void SegmentSum::add(const double* terms, Index count) {
  while (count > 0) {
    const Index some = std::min(count, std::ssize(waiting_) - count_);
    sum_segments(terms, some, &waiting_[count_]);
    terms += some * length;
    count -= some;
    count_ += some;
    if (count_ == std::ssize(waiting_)) total();
  }
}

const hpcweave::detail::ExactSum& SegmentSum::total() {
  total_.add_all(std::span(waiting_).first(std::exchange(count_, 0)));
  return total_;
}

/// A strip holds the segments at one x in the rows of a piece. Blocks that are neighbours along x
/// have the same rows, so they fill the same strip, and the last of them adds it up.
struct Seams::Strips {
  struct Strip {
    std::vector<double> terms;
    Index filled = 0; ///< columns
  };
  /// The box of the segments' first places.
  using Key = std::pair<Address, Address>;

  static Key key(Index segment, const Box& piece) {
    return {{segment, piece.lo.y, piece.lo.z}, {segment + 1, piece.hi.y, piece.hi.z}};
  }
  double* open(const Key& key) {
    const std::lock_guard lock(mutex);
    std::vector<double>& terms = strips[key].terms;
    terms.resize(Box{key.first, key.second}.volume() * length);
    return terms.data();
  }
  /// Returns the terms if these `columns` are the last of `all`.
  std::vector<double> close(const Key& key, Index columns, Index all) {
    const std::lock_guard lock(mutex);
    strips[key].filled += columns;
    if (strips[key].filled < all) return {};
    return std::move(strips.extract(key).mapped().terms);
  }

  std::mutex mutex;
  std::map<Key, Strip> strips;
};

Seams::Seams(FloatingSum& total, const Box& range)
    : total_(total), range_(range), open_(std::make_unique<Strips>()) {}

Seams::~Seams() = default;

void Seams::clear() {
  total_.clear();
  open_->strips.clear();
  unjoined_.clear();
}

Bytes* Seams::items() {
  ByteWriter writer(unjoined_);
  for (const auto& [key, strip] : open_->strips) {
    const Box firsts{key.first, key.second};
    for (Index row = 0; row < firsts.volume(); ++row) {
      writer.value(firsts.address_at(row));
      writer.raw(std::as_bytes(std::span(strip.terms).subspan(row * length, length)));
    }
  }
  open_->strips.clear();
  return &unjoined_;
}

void Seams::finish() {
  std::map<Address, Segment> joined;
  for (ByteReader reader(*items()); !reader.done();) {
    Segment& segment = joined[reader.value<Address>()];
    const auto part = reader.value<Segment>();
    // Each place is zero in all parts but one.
    for (Index i = 0; i < length; ++i) segment[i] += part[i];
  }
  SegmentSum sum;
  for (const auto& [first, segment] : joined) sum.add(segment.data(), 1);
  total_.contribute(sum.total());
  total_.finish();
}

RowSums::RowSums(FloatingSum& total, Index width)
    : RowSums(total, Box::run(0, width), {.period = Box::everything().hi.x}, nullptr) {}

RowSums::RowSums(FloatingSum& total, const Box& piece, Segments segments, Seams* seams)
    : total_(total), piece_(piece), segments_(segments), seams_(seams), begin_(piece.lo.x),
      end_(piece.hi.x), padded_(piece.shape().x + 3 * length) {
  constexpr std::uintptr_t cache_line = 64;
  const auto address = reinterpret_cast<std::uintptr_t>(padded_.data());
  terms_ = padded_.data() + length + -address % cache_line / sizeof(double);

  const auto is_cut = [&](Index x) {
    return seams && seams->range_.lo.x < x && x < seams->range_.hi.x && segments.begin(x) < x;
  };
  const auto cut = [&](Index begin, Index end) {
    const Index segment = segments.begin(begin);
    return Cut{segment, begin, end, seams->open_->open(Seams::Strips::key(segment, piece))};
  };
  if (is_cut(begin_)) {
    cuts_[0] = cut(begin_, std::min(segments.end(begin_), end_));
    begin_ = cuts_[0].end;
  }
  if (begin_ < end_ && is_cut(end_)) {
    cuts_[1] = cut(std::max(segments.begin(end_), begin_), end_);
    end_ = cuts_[1].begin;
  }
  period_end_ = begin_ - begin_ % segments.period + segments.period;
  if (begin_ < end_) begin_ = segments.begin(begin_);
}

void RowSums::add_row(Index row) {
  const auto at = [&](Index x) { return terms() + (x - piece_.lo.x); };
  for (const Cut& cut : cuts_)
    if (cut.strip)
      std::copy(at(cut.begin), at(cut.end), cut.strip + row * length + (cut.begin - cut.segment));

  for (Index x = begin_, next = period_end_; x < end_; x = next, next += segments_.period) {
    const Index end = std::min(next, end_), whole = (end - x) / length;
    const Index rest = x + whole * length;
    // Zeros lie beyond both ends of the row, but a short segment may also end within it.
    const bool is_padded = end == piece_.hi.x;
    sum_.add(at(x), whole + Index{rest < end && is_padded});
    if (rest == end || is_padded) continue;
    Segment last{};
    std::copy(at(rest), at(end), last.begin());
    sum_.add(last.data(), 1);
  }
}

void RowSums::flush() {
  for (const Cut& cut : cuts_) {
    if (!cut.strip) continue;
    const Box& range = seams_->range_;
    const Index columns =
        std::min(segments_.end(cut.segment), range.hi.x) - std::max(cut.segment, range.lo.x);
    const std::vector<double> strip =
        seams_->open_->close(Seams::Strips::key(cut.segment, piece_), cut.end - cut.begin, columns);
    sum_.add(strip.data(), std::ssize(strip) / length);
  }
  total_.contribute(sum_.total());
}

} // namespace hpcweave::dsl
