/// What the launch does for one access on the host, done on the device: it finds each piece's
/// windows, and fills ghost rings, images and gathered arrays.
#pragma once

#include "calls.hpp"
#include "copies.hpp"

#include <hpcweave/dsl/launcher.hpp>
#include <hpcweave/dsl/pattern.hpp>

namespace hpcweave::gpu {

/// Why an attempt must run on the host, as in "it reads beyond its ghost rings".
struct Obstacle {
  std::string text;
};

/// The numbers of some owned blocks.
using Part = std::vector<std::size_t>;

/// It lives for one attempt, whose step is running.
class Feed {
public:
  // `boxes` has the piece of each owned block. These move nothing yet.

  /// Throws an Obstacle.
  Feed(const dsl::Launcher& launcher, const dsl::Declaration& declared, std::size_t port,
       const std::vector<Box>& boxes);
  /// Outside a launch.
  Feed(const dsl::Range& range, const dsl::Access& access, const std::vector<Box>& boxes,
       std::vector<dsl::Gathering> gatherings);

  /// Whether it could read beyond a side that has no condition.
  bool has_edges() const { return supply_.held != Box::everything(); }
  /// Whether the sweep must check its reads of this port.
  bool needs_checks() const { return !supply_.is_proved || has_edges(); }
  /// The boundary functions that `fill` may call.
  std::span<const Call> sides() const { return sides_; }

  /// Brings the Store to the device. This may move it there, so all Feeds do it before any is
  /// placed.
  void bring();
  /// Finds room for what is gathered.
  void place();
  /// Once placed. A sweep that `is_piecewise` may leave alone what it modifies.
  void open_for_writing(bool may_give_up, bool is_piecewise);
  /// After the launch that computes these blocks.
  void note_writes(const Part& part, bool is_aside) const;
  /// Takes back what the device has written in this attempt, or in this round of it.
  void discard();

  PortShape shape() const;
  PortRecord record(std::size_t block) const;
  /// Starts to fill the port for these blocks, whose messages must have arrived.
  void fill(const Part& part, const Channel& channel);

private:
  struct Scratch {
    Buffer gathered, arrived;
  };

  void describe_pattern(std::span<const dsl::Access> earlier);
  void describe_sides();
  void lay_out(const Window& rows);
  void place_images();
  void place_boxes(Address shape, ElementFormat format);
  void place_arrays();
  Scratch& scratch() const;
  Box image_of(std::size_t block) const { return (*access_.map)(boxes_[block]); }

  void upload_arrivals();
  void copy(const Part& part, const Key& where);
  void shift(const Part& part, Key key) const;
  void patch(const Part& part, Key key, const Channel& channel) const;

  const dsl::Range& range_;
  const dsl::Access& access_;
  Store& store_;
  std::size_t port_;
  const std::vector<Box>& boxes_;
  bool is_ordered_ = false;
  dsl::Supply supply_;
  std::vector<dsl::Gathering> gatherings_; ///< for each owned block, if there is a Pattern
  std::vector<Call> sides_;                ///< for each block of the boundary; may lack code

  DeviceStore* values_ = nullptr;
  Address stride_;
  Index word_stride_ = 0;
  std::vector<Pointer> origins_; ///< where each block's transfers are counted from; 0 if it is idle
  std::vector<Pointer> links_;   ///< where each incoming link lands
  bool has_arrivals_ = false;
};

} // namespace hpcweave::gpu
