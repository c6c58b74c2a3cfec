/// Gives every task all values of a field, in the order of the user's numbers.
#pragma once

#include <hpcweave/usgrid/detail/elements.hpp>

namespace hpcweave::usgrid::detail {

/// A task that is alone puts each block straight into place. A checkpoint logs the values by
/// position.
class AllValues final : hpcweave::detail::Collection {
public:
  /// Collective. It is a step, so that a checkpoint can replay it.
  static void gather(const Elements& set, const Store& store, std::span<std::byte> values) {
    AllValues all(set, store, values);
    set.env().begin().reduces(all);
    set.env().run([&](const Block& block) { all.add(block); });
    if (!all.is_alone()) all.place(all.result(), AllBlocks::of_input<Id>(*set.numbers()));
  }

private:
  AllValues(const Elements& set, const Store& store, std::span<std::byte> values)
      : set_(set), store_(store), values_(values) {}

  bool is_alone() const { return set_.env().task().count == 1; }
  HPCWEAVE_PARALLEL_SAFE void add(const Block& block);
  void place(ByteView placed, std::span<const Id> numbers) const;
  Bytes save() const override;
  void load(ByteView placed) override;

  const Elements& set_;
  const Store& store_;
  std::span<std::byte> values_;
};

template <class T> std::vector<T> all_values(const Elements& set, const Store& store) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<std::uint8_t> bytes = all_values<std::uint8_t>(set, store);
    return {bytes.begin(), bytes.end()};
  } else {
    std::vector<T> values(set.size());
    AllValues::gather(set, store, std::as_writable_bytes(std::span(values)));
    return values;
  }
}

/// Likewise, without a step, for a Store that was loaded outside any kernel.
template <class T> std::vector<T> all_inputs(const Elements& set, const Store& store) {
  const std::vector<T> placed = AllBlocks::of_input<T>(store);
  std::vector<T> values;
  values.reserve(placed.size());
  for (const Id position : set.positions()) values.push_back(placed[position]);
  return values;
}

} // namespace hpcweave::usgrid::detail
