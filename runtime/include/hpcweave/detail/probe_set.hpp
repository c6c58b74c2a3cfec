/// Gives every task the values at many addresses of a Store, in one step and one reduction.
#pragma once

#include <hpcweave/reduction.hpp>
#include <hpcweave/store.hpp>

#include <bit>

namespace hpcweave::detail {

/// Bytes that start as zeros, and of which each is set by at most one task.
class Samples final : public Reduction {
public:
  explicit Samples(std::size_t size) : bytes_(size) {}

  void clear() override { std::ranges::fill(bytes_, std::byte{}); }
  std::span<std::byte> partial() override { return bytes_; }
  void merge(std::byte* into, const std::byte* from) const override;
  void finish() override {}
  Bytes save() const override { return bytes_; }
  void load(ByteView result) override;

private:
  friend class ProbeSet;
  Bytes bytes_;
};

class ProbeSet {
public:
  ProbeSet(const Env& env, std::vector<Address> addresses);

  const std::vector<Address>& addresses() const { return addresses_; }

  /// Collective. `store` is on the Env, and holds elements of type `T`. Addresses outside its
  /// domain are looked up one by one.
  template <class T> std::vector<T> sample(Store& store, std::source_location site) const {
    Samples samples(addresses_.size() * sizeof(T));
    Step& step = store.env().begin(site);
    step.reduces(samples);
    step.computes(std::ssize(addresses_));
    store.env().run([&](const Block& block) { copy_from(store, block, samples); });

    std::vector<T> values;
    values.reserve(addresses_.size());
    for (const Address& address : addresses_) {
      std::array<std::byte, sizeof(T)> value alignas(T);
      std::memcpy(&value, &samples.bytes_[values.size() * sizeof(T)], sizeof(T));
      if (!store.domain().contains(address)) store.get(address, &value);
      values.push_back(std::bit_cast<T>(value));
    }
    return values;
  }

private:
  HPCWEAVE_PARALLEL_SAFE void copy_from(const Store& store, const Block& block,
                                        Samples& samples) const;

  struct Probe {
    BlockId block;
    std::size_t number;
  };

  std::vector<Address> addresses_;
  std::vector<Probe> by_block_;
};

} // namespace hpcweave::detail
