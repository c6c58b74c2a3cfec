// The dsl::Device on which DSLs start their own routines.
#include "feed.hpp"
#include "takeover.hpp"

#include <hpcweave/layer/counters.hpp>

namespace hpcweave::gpu {
namespace {

class OwnMemory final : public dsl::Device::Memory {
public:
  explicit OwnMemory(const char* purpose) : purpose_(purpose) {}
  Pointer reserve(std::size_t bytes) override { return buffer_.reserve(bytes, purpose_); }

private:
  std::string purpose_;
  Buffer buffer_;
};

std::vector<Pointer> origins(const Store& store,
                             Pointer (DeviceStore::*buffer)(std::size_t) const) {
  const DeviceStore& values = DeviceStore::of(store);
  std::vector<Pointer> pointers(store.partition().owned().size());
  for (std::size_t block = 0; block < pointers.size(); ++block)
    pointers[block] = address_of(store.window_in(as_origin((values.*buffer)(block))).origin);
  return pointers;
}

class Routines final : public dsl::Device {
public:
  std::unique_ptr<Memory> memory_for(const char* purpose) override {
    return std::make_unique<OwnMemory>(purpose);
  }
  void upload(Pointer to, ByteView from) override { device::upload(to, from); }
  void download(std::span<std::byte> to, Pointer from) override { device::download(to, from); }
  void clear(Pointer to, std::size_t bytes) override { device::clear(to, bytes); }
  bool computes_as_host() const override { return device::computes_as_host(); }

  void during(const std::function<void()>& work, const std::function<void()>& take_step) override {
    std::size_t taken = 0;
    const Takeover takeover([&](const BlockRange& blocks) -> BlockRange {
      env_ = &blocks.env();
      taken += blocks.size();
      if (taken < env_->owned().size()) return {};
      taken = 0;
      try {
        next_attempt();
        work();
      } catch (...) {
        blocks.fail();
        return {};
      }
      if (steps_are_timed) wait();
      return {*env_, env_->owned(), blocks.task()};
    });
    take_step();
  }

  void start(const void* code, const void* work, std::span<const Index> counts) override {
    const Section runs = table(Key("items", std::vector(counts.begin(), counts.end())), [&] {
      std::vector<ItemRun> all;
      for (std::int32_t block = 0; block < std::ssize(counts); ++block)
        for (Index first = 0; first < counts[block]; first += warp_size)
          all.push_back({block, std::int32_t(first),
                         std::int32_t(std::min<Index>(warp_size, counts[block] - first))});
      return std::vector<Bytes>{bytes_of(all)};
    })[0];
    const RoutineJob job{runs.address, runs.count<ItemRun>()};
    gpu::start({static_cast<const Code*>(code), work, true}, &job, blocks_for(job.run_count),
               {0, Pages()});
  }

private:
  Addresses current_blocks(const Store& store) override {
    return origins(store, &DeviceStore::current);
  }
  Addresses modified_blocks(Store& store) override {
    if (store.is_written_in_place())
      DeviceStore::of(store).write_in_place();
    else
      DeviceStore::of(store).stage(store, /*keeps_values=*/true);
    return origins(store, &DeviceStore::next);
  }
  Addresses resized_blocks(Store& store, std::span<const Index> sizes) override {
    DeviceStore::of(store).resize(store, sizes);
    return origins(store, &DeviceStore::next);
  }
  Addresses gathered_blocks(Store& store, std::vector<dsl::Gathering> gatherings) override {
    std::vector<Box> boxes;
    Part part;
    for (const dsl::Gathering& gathering : gatherings) {
      if (gathering.length > 0) part.push_back(boxes.size());
      boxes.push_back(Box::run(0, gathering.length));
    }
    const dsl::Range range(*env_);
    const dsl::Access access = dsl::reads(store);
    Feed feed(range, access, boxes, std::move(gatherings));
    feed.bring();
    feed.place();
    feed.fill(part, {0, Pages()});
    Addresses arrays(boxes.size());
    for (const std::size_t block : part) arrays[block] = feed.record(block).in;
    return arrays;
  }

  Env* env_ = nullptr; ///< whose step is running
};

} // namespace

dsl::Device* device_for(const Code& routine, const Services& lifted) {
  static Routines routines;
  if (!routine.ptx || routine.may_give_up || !lifted.copy->ptx || !lifted.shift->ptx)
    return nullptr;
  services = lifted;
  return &routines;
}

} // namespace hpcweave::gpu
