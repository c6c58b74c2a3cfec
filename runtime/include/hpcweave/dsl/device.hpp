/// Lets a DSL do work of its own, such as sorting, in the memory where an aspect keeps its Stores.
///
/// The DSL takes its usual steps, so checkpoints and other tasks see no difference. Within one, it
/// starts *routines* on the device, and leaves only the bookkeeping to the loop over blocks:
///
///   struct Halve {
///     DeviceArray<DeviceArray<double>> blocks;
///     void operator()(Index block, Index item) const { blocks[block][item] /= 2; }
///   };
///   const Routine<Halve> halve = routine(std::type_identity<Halve>());    // in a header
///
///   Device& device = *halve.device;
///   DeviceVector<DeviceArray<double>> arrays(device, "halving");
///   env.begin().writes(u);
///   device.during([&] { halve({arrays.hold(device.modify<double>(u))}, counts); },
///                 [&] { env.run([](const Block&) {}); });
#pragma once

#include <hpcweave/dsl/pattern.hpp>
#include <hpcweave/store.hpp>

#include <memory>

namespace hpcweave::dsl {

using DeviceAddress = std::uint64_t;

template <class T> struct DeviceArray {
  DeviceAddress address = 0;

  /// In a routine. Only the aspect defines this.
  T& operator[](Index index) const;
  DeviceArray operator+(Index count) const { return {address + count * sizeof(T)}; }
};

/// Work is done in the order in which it is given, and only `download` waits for it. Vectors and
/// spans have an entry for each owned block.
class Device {
public:
  struct Memory {
    virtual ~Memory() = default;
    /// Makes it at least that large. It may lose its contents.
    virtual DeviceAddress reserve(std::size_t bytes) = 0;
  };

  /// A message about full memory names the `purpose`.
  virtual std::unique_ptr<Memory> memory_for(const char* purpose) = 0;
  virtual void upload(DeviceAddress to, ByteView from) = 0;
  /// From any thread.
  virtual void download(std::span<std::byte> to, DeviceAddress from) = 0;
  virtual void clear(DeviceAddress to, std::size_t bytes) = 0;
  /// Whether it rounds as the host does just now.
  virtual bool computes_as_host() const = 0;

  /// Calls `take_step`. If that comes to a loop over blocks, `work` is called first, once all
  /// messages have arrived.
  virtual void during(const std::function<void()>& work,
                      const std::function<void()>& take_step) = 0;

  // For such work, on ragged Stores as the step has declared them.

  template <class T> std::vector<DeviceArray<T>> current(const Store& store) {
    return as<T>(current_blocks(store));
  }
  /// See `Store::modify`.
  template <class T> std::vector<DeviceArray<T>> modify(Store& store) {
    return as<T>(modified_blocks(store));
  }
  /// See `Store::resize`.
  template <class T>
  std::vector<DeviceArray<T>> resize(Store& store, std::span<const Index> sizes) {
    return as<T>(resized_blocks(store, sizes));
  }
  /// The arrays last until the next call, which may also move the Store's blocks.
  template <class T>
  std::vector<DeviceArray<T>> gather(Store& store, std::vector<Gathering> gatherings) {
    return as<T>(gathered_blocks(store, std::move(gatherings)));
  }
  /// See Routine.
  virtual void start(const void* code, const void* work, std::span<const Index> counts) = 0;

protected:
  using Addresses = std::vector<DeviceAddress>;

  ~Device() = default;
  virtual Addresses current_blocks(const Store& store) = 0;
  virtual Addresses modified_blocks(Store& store) = 0;
  virtual Addresses resized_blocks(Store& store, std::span<const Index> sizes) = 0;
  virtual Addresses gathered_blocks(Store& store, std::vector<Gathering> gatherings) = 0;

private:
  template <class T> static std::vector<DeviceArray<T>> as(const Addresses& addresses) {
    std::vector<DeviceArray<T>> arrays(addresses.size());
    for (std::size_t i = 0; i < arrays.size(); ++i) arrays[i].address = addresses[i];
    return arrays;
  }
};

/// An array that a DSL keeps on a device. The first three calls replace its contents.
template <class T> class DeviceVector {
public:
  DeviceVector(Device& device, const char* purpose)
      : device_(device), memory_(device.memory_for(purpose)) {}

  DeviceArray<T> reserve(std::size_t count) {
    count_ = count;
    return array_ = {memory_->reserve(count * sizeof(T))};
  }
  DeviceArray<T> zeros(std::size_t count) {
    device_.clear(reserve(count).address, count * sizeof(T));
    return array_;
  }
  DeviceArray<T> hold(const std::vector<T>& values) {
    device_.upload(reserve(values.size()).address, std::as_bytes(std::span(values)));
    return array_;
  }
  DeviceArray<T> array() const { return array_; }
  std::vector<T> values() const {
    std::vector<T> values(count_);
    device_.download(std::as_writable_bytes(std::span(values)), array_.address);
    return values;
  }

private:
  Device& device_;
  std::unique_ptr<Device::Memory> memory_;
  DeviceArray<T> array_;
  std::size_t count_ = 0;
};

/// A `Work` is plain data without pointers, whose call cannot throw and is all in headers.
template <class Work> struct Routine {
  Device* device = nullptr; ///< null unless an aspect can run it
  const void* code = nullptr;

  /// Starts `work(block, item)` for each item below `counts[block]`, all at once.
  void operator()(const Work& work, std::span<const Index> counts) const {
    device->start(code, &work, counts);
  }
};

template <class Work> HPCWEAVE_JOIN_POINT Routine<Work> routine(std::type_identity<Work> /*work*/) {
  return {};
}

} // namespace hpcweave::dsl
