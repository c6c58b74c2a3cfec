/// One field's values on the blocks of an Env, as untyped elements that start out as zero bytes.
/// All that must survive a change of owner or a checkpoint belongs in a Store.
///
/// StoreMemory has the calls on a kernel's own block. Those here reach any address, on any task.
#pragma once

#include <hpcweave/dsl/store_memory.hpp>
#include <hpcweave/env.hpp>
#include <hpcweave/tasks.hpp>

namespace hpcweave {

namespace detail {
class RemotePages;
}

class Store : public detail::StoreMemory {
public:
  Store(Env& env, std::string name, ElementFormat format, Layout layout = Layout::dense,
        Index page_size = 2048);
  ~Store();

  Env& env() const { return env_; }
  void set_domain(const Box& domain);
  PageState page_state(const Block& block, Index page) const;

  // In a kernel.

  /// The slow path: the value at any global address, for `reader`, a block of the Env whose `step`
  /// reads this Store. If the value is on another task, this waits for it, and the step misses, so
  /// that later attempts have it beforehand. Throws if no block holds the address.
  HPCWEAVE_PARALLEL_SAFE void read(Step& step, const Block& reader, Address address, void* value) {
    read_cell(step, reader, address, value, Reading::steady);
  }
  /// Likewise, but `value` is untouched when the step misses, and must be shown to no user's code.
  HPCWEAVE_PARALLEL_SAFE void request(Step& step, const Block& reader, Address address,
                                      void* value) {
    read_cell(step, reader, address, value, Reading::without_waiting);
  }
  /// Like `read`, for an address that later attempts will have by other means: nothing misses.
  HPCWEAVE_PARALLEL_SAFE void read_once(Step& step, const Block& reader, Address address,
                                        void* value) {
    read_cell(step, reader, address, value, Reading::once);
  }

  // In the code between kernels. Collective: every task gets, or gives, the same value.

  void get(Address address, void* value) {
    detail::Alone::refuse("read a cell");
    env_.check_intact();
    const CellReader from_data = [](void* self, const Block& block, Address at, void* out) {
      static_cast<Store*>(self)->load_cell(block, at, out);
      return true;
    };
    lookup(address, &env_.block(0), value, from_data, this);
  }
  /// Throws outside the domain.
  HPCWEAVE_JOIN_POINT void set(Address address, const void* value) {
    detail::Alone::refuse("set a cell");
    store_cell(address, value);
  }
  /// Calls `sink(block, values)` on the lead task for every block in turn, with its elements packed
  /// as by `save`. If `sink` throws, so does this call on every task.
  HPCWEAVE_JOIN_POINT void stream(const std::function<void(const Block&, ByteView)>& sink) const {
    detail::Alone::refuse("write a field to a file");
    env_.check_intact();
    for (const Block* block : env_.owned()) sink(*block, save(*block));
  }

private:
  friend class Env;
  friend class Step;

  enum class Reading { steady, without_waiting, once };

  HPCWEAVE_JOIN_POINT void load_cell(const Block& block, Address address, void* value) {
    copy_cell(block, address, value);
  }
  HPCWEAVE_PARALLEL_SAFE void read_cell(Step& step, const Block& reader, Address address,
                                        void* value, Reading reading);
  bool read_data(Step& step, const Block& block, Address address, void* value, Reading reading);
  void forget_remote_pages();

  Env& env_;
  std::unique_ptr<detail::RemotePages> remote_;
};

} // namespace hpcweave
