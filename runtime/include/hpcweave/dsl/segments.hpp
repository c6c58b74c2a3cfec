/// An order for floating-point terms that vectors, tiles and devices can all follow.
///
/// Each element adds its own terms in turn. A row of elements is cut into *segments* of 64 places,
/// of which those without a term hold zero. A segment is halved until one number is left: place `i`
/// gains place `i + 32`, then `i + 16`, and so on. Those numbers add exactly, and round once.
///
/// Segments lie where the problem puts them, so a range may be cut anywhere between them, and its
/// pieces computed in any order. A piece that ends within a segment needs Seams.
///
///   RowSums sums(total, width);
///   for each row: { for (Index x = 0; x < width; ++x) sums.terms()[x] = ...; sums.add_row(); }
///   sums.flush();
#pragma once

#include <hpcweave/reduction.hpp>

#include <memory>

namespace hpcweave::dsl {

/// The base of every Sum of a floating-point type.
using FloatingSum = BasicReduction<hpcweave::detail::ExactSum>;

/// Where segments lie along x. They start afresh at each multiple of `period`.
struct Segments {
  static constexpr Index length = 64;

  Index period = length;

  /// Of the segment that holds `x`, which is not negative.
  Index begin(Index x) const { return x - x % period % length; }
  Index end(Index x) const { return std::min(begin(x) + length, x - x % period + period); }
};

/// The exact sum of the sums of segments.
class SegmentSum {
public:
  /// `count` whole segments that follow each other.
  void add(const double* terms, Index count);
  const hpcweave::detail::ExactSum& total();

private:
  std::array<double, 63> waiting_;
  Index count_ = 0;
  hpcweave::detail::ExactSum total_;
};

/// Stands for a Sum in a kernel whose pieces may end within segments, and joins their parts. Those
/// of a segment that lies on several tasks travel to all tasks.
class Seams final : public Reduction {
public:
  Seams(FloatingSum& total, const Box& range);
  ~Seams() override;

  void clear() override;
  std::span<std::byte> partial() override { return total_.partial(); }
  void merge(std::byte* into, const std::byte* from) const override { total_.merge(into, from); }
  Bytes* items() override;
  void finish() override;
  Bytes save() const override { return total_.save(); }
  void load(ByteView result) override { total_.load(result); }
  bool covers(const Reduction& other) const override { return other.covers(total_); }

private:
  friend class RowSums;
  struct Strips;

  FloatingSum& total_;
  Box range_;
  std::unique_ptr<Strips> open_;
  Bytes unjoined_;
};

/// Adds up the rows of one piece.
class RowSums {
public:
  /// For rows that start a segment.
  HPCWEAVE_PARALLEL_SAFE RowSums(FloatingSum& total, Index width);
  /// Without `seams`, the piece must end only where segments or the range do.
  HPCWEAVE_PARALLEL_SAFE RowSums(FloatingSum& total, const Box& piece, Segments segments,
                                 Seams* seams);
  RowSums(RowSums&&) = default;

  /// One for each element of a row. They start as zeros, and only the caller changes them.
  double* terms() const { return terms_; }
  /// Adds the terms as the piece's row of that number, in which y runs faster than z.
  HPCWEAVE_PARALLEL_SAFE void add_row(Index row = 0);
  /// Once all rows are added.
  HPCWEAVE_PARALLEL_SAFE void flush();

private:
  /// The piece's part of a segment that goes on in another.
  struct Cut {
    Index segment = 0, begin = 0, end = 0;
    double* strip = nullptr;
  };

  FloatingSum& total_;
  Box piece_;
  Segments segments_;
  Seams* seams_;
  std::array<Cut, 2> cuts_;
  Index begin_, end_, period_end_; ///< of what lies between the cuts, and of its first period
  std::vector<double> padded_;
  double* terms_; ///< at the start of a cache line
  SegmentSum sum_;
};

} // namespace hpcweave::dsl
