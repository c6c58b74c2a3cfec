/// A Store's blocks on the device. They lie in one buffer, each as it does on the host, and
/// perhaps with room to spare after it.
#pragma once

#include "device.hpp"

#include <hpcweave/dsl/store_memory.hpp>
#include <hpcweave/layer/mirror.hpp>

#include <mutex>

namespace hpcweave::gpu {

using detail::StoreMemory;

// A Window serves for the device's addresses too.
inline std::byte* as_origin(Pointer address) {
  return reinterpret_cast<std::byte*>(address); // NOLINT(performance-no-int-to-ptr)
}
inline Pointer address_of(const std::byte* origin) { return reinterpret_cast<Pointer>(origin); }

class DeviceStore final : public Mirror {
public:
  /// That of `store`, with all its blocks current.
  static DeviceStore& of(const StoreMemory& store);

  /// Tells apart all that a table could depend on.
  struct Identity {
    std::uint64_t layout;
    Pointer buffer;
  };
  Identity identity() const { return {layout_, current_.address()}; }
  /// Changes whenever a value may have, and is never shared.
  std::uint64_t edition() const { return edition_; }

  /// The buffer of the owned block of that number.
  Pointer current(std::size_t block) const { return current_.address() + blocks_[block].offset; }
  /// Where the open step writes it.
  Pointer next(std::size_t block) const {
    return (is_staged_ ? next_ : current_).address() +
           (resized_.empty() ? blocks_ : resized_)[block].offset;
  }

  /// Makes the buffer of each block at least so many bytes long. That may move them all.
  void make_room(const StoreMemory& store, std::span<const std::size_t> lengths);

  /// The open step changes the current values.
  void write_in_place();
  /// It writes a second buffer, which starts out as a copy if it `keeps_values`.
  void stage(const StoreMemory& store, bool keeps_values);
  /// It writes a second buffer, in which the blocks of a ragged Store have these `sizes`.
  void resize(StoreMemory& store, std::span<const Index> sizes);
  /// After the launch that writes `block`. If that was Aside, a message from the block need not
  /// wait for the others.
  void note_write(std::size_t block, bool is_aside) {
    blocks_[block].forks_due = device::forks() + (is_aside ? 0 : 1);
  }
  /// Before it changes a block in place: keeps its values in the second buffer until the step ends.
  void back_up(const StoreMemory& store, std::size_t block);
  /// Brings those back, if there are any.
  void restore(std::size_t block);

  bool bring_home(std::size_t block, std::span<std::byte> buffer) override;
  void outdate(std::size_t block) override;
  void reshape(const StoreMemory& store, Index origin, Window rows) override;
  void commit() override;
  void discard() override;
  bool pack(std::span<const Transfer> served, const StoreMemory& store, std::byte* to) override;

private:
  enum class Current { on_host, on_device, on_both };
  struct Place {
    std::size_t offset, size, spare;
    Current current;
    std::uint64_t forks_due; ///< after so many, work that is put Aside sees its values
    bool is_backed_up;
  };

  explicit DeviceStore(const StoreMemory& store);
  /// Sets their offsets, and returns the end of the last.
  static std::size_t lay_out(std::vector<Place>& blocks);
  void allocate(const StoreMemory& store);
  void will_change();
  bool fits(const StoreMemory& store) const;
  void upload(const StoreMemory& store);

  std::uint64_t layout_ = 0, edition_ = 0;
  std::uint64_t next_layout_ = 0; ///< that `next_` was last filled in
  std::vector<Place> blocks_;
  std::vector<Place> resized_; ///< of `next_`, if they differ
  bool is_resizing_ = false;   ///< the host's buffers follow suit, without their values
  Buffer current_, next_;
  bool is_staged_ = false;
  bool is_outdated_ = true; ///< in some block
  std::mutex mutex_;
};

} // namespace hpcweave::gpu
