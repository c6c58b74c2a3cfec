/// Arrays of reductions, such as a `std::vector<Sum<long>>`, which a kernel indexes as it runs.
///
/// No order matters to them, as each floating-point term adds exactly. A kernel only notes its bin
/// and term in an Entry, so it still vectorises; a Table takes those in by the batch.
///
///   Tally<R> tally(array, piece.is_trial);
///   for (Index i = 0; i < count; ++i) {    // at most Table::batch_size
///     Entry<R> entry = tally.entry(address);
///     kernel(..., Bins<R>(entry));
///     tally.put(i, entry);
///   }
///   tally.add_batch(count);
///   tally.close();
#pragma once

#include <hpcweave/detail/tables.hpp>

namespace hpcweave::dsl {

/// What an array such as a `std::vector` or a `std::array` holds.
template <class Array>
using ElementOf = std::remove_reference_t<decltype(*std::data(std::declval<Array&>()))>;

template <class R> using TableOf = hpcweave::detail::TableFor<R>::Type;

template <class Array>
concept ArrayOfReductions =
    requires { typename hpcweave::detail::TableFor<ElementOf<Array>>::Type; };

/// An array of reductions, as one of a kernel's.
class ArrayReduction final : public Reduction {
public:
  template <class R>
  explicit ArrayReduction(std::span<R> bins, std::source_location site)
      : ArrayReduction(bins.data(), std::ssize(bins), sizeof(R), site, make<TableOf<R>>) {}
  ~ArrayReduction() override;

  Index size() const { return size_; }
  /// A table for one thread to add to.
  HPCWEAVE_PARALLEL_SAFE Table& borrow(bool is_trial);
  /// Throws if the table was given an index that is out of range.
  HPCWEAVE_PARALLEL_SAFE void give_back(Table& table);

  void clear() override;
  std::span<std::byte> partial() override { return total().partial(); }
  void merge(std::byte* into, const std::byte* from) const override { total_->merge(into, from); }
  bool next_round() override { return total().next_round(); }
  void finish() override;
  Bytes save() const override;
  void load(ByteView result) override;
  bool covers(const Reduction& other) const override;

private:
  struct Pool;
  using Maker = std::unique_ptr<Table> (*)(Index size);

  template <class T> static std::unique_ptr<Table> make(Index size) {
    return std::make_unique<T>(size);
  }
  ArrayReduction(Reduction* first, Index size, std::size_t stride, std::source_location site,
                 Maker maker);
  Reduction& bin(Index index) const;
  /// With all that has been given back.
  Table& total();

  Reduction* first_;
  Index size_;
  std::size_t stride_;
  std::source_location site_;
  Maker make_;
  std::unique_ptr<Pool> pool_;
  std::unique_ptr<Table> total_;
};

/// The last term that an element has given.
template <class R> struct Entry {
  TableOf<R>* table;
  Address location;
  Index bin = Table::no_bin;
  TableOf<R>::Term term = 0;

  HPCWEAVE_PARALLEL_SAFE void note(Index next_bin, TableOf<R>::Term next_term) {
    if (bin != Table::no_bin) table->add(bin, term, location);
    bin = next_bin + Index{next_bin == Table::no_bin};
    term = next_term;
  }
  HPCWEAVE_PARALLEL_SAFE Index size() const { return table->size(); }
};

/// What a kernel gets for an array: `bins[i] += term`, or `bins[i].offer(term)`.
template <class R, class Taker = Entry<R>> class Bins {
  using Value = decltype(std::declval<R>().value());
  using Term = TableOf<R>::Term;
  static constexpr bool is_sum = !TableOf<R>::has_locations;

public:
  class Bin {
  public:
    Bin(Taker& taker, Index index) : taker_(&taker), index_(index) {}

    void operator+=(Value term) const
      requires is_sum
    {
      taker_->note(index_, static_cast<Term>(term));
    }
    void operator-=(Value term) const
      requires is_sum
    {
      taker_->note(index_, -static_cast<Term>(term));
    }
    void operator++() const { *this += 1; }
    void operator++(int) const { *this += 1; }
    void offer(Value term) const
      requires(!is_sum)
    {
      taker_->note(index_, term);
    }

  private:
    Taker* taker_;
    Index index_;
  };

  explicit Bins(Taker& taker) : taker_(&taker) {}

  Bin operator[](Index index) const { return {*taker_, index}; }
  std::size_t size() const { return std::size_t(taker_->size()); }

private:
  Taker* taker_;
};

/// Feeds an array from one piece. Trivially copyable, so that the compiler keeps it in registers.
template <class R> class Tally {
public:
  Tally(ArrayReduction& array, bool is_trial)
      : array_(&array), table_(&static_cast<TableOf<R>&>(array.borrow(is_trial))) {}

  /// `location` is what a Min or a Max reports.
  Entry<R> entry(Address location) const { return {table_, location}; }
  HPCWEAVE_PARALLEL_SAFE void put(Index place, const Entry<R>& entry) const {
    table_->bins[place] = entry.bin;
    table_->terms[place] = entry.term;
    if constexpr (TableOf<R>::has_locations) table_->locations[place] = entry.location;
  }
  /// Takes in the first `count` places.
  HPCWEAVE_PARALLEL_SAFE void add_batch(Index count) const { table_->add_batch(count); }
  void close() const { array_->give_back(*table_); }

private:
  ArrayReduction* array_;
  TableOf<R>* table_;
};

/// What a DSL's argument needs for an array. Copies share their reduction.
template <class R> class BoundArray {
public:
  BoundArray(std::span<R> bins, std::source_location site)
      : array_(std::make_shared<ArrayReduction>(bins, site)), size_(bins.size()) {}

  template <class Declaration> void declare(Declaration& kernel) const {
    kernel.add(array_.get());
    kernel.may_throw = true;
  }
  std::uint64_t digest() const { return size_; }
  ArrayReduction& reduction() const { return *array_; }
  Index size() const { return Index(size_); }
  Tally<R> tally(bool is_trial) const { return {*array_, is_trial}; }

private:
  std::shared_ptr<ArrayReduction> array_;
  std::size_t size_;
};

} // namespace hpcweave::dsl
