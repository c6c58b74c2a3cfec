/// The messages of a step: one for each peer, whatever the number of fields and plans. Nothing here
/// calls MPI.
#pragma once

#include <hpcweave/layer/imports.hpp>

namespace hpcweave::mpi {

/// What `Routes::requests` asks of other ranks, as messages to them.
std::vector<Message> pack_requests(const std::vector<detail::Routes::Link>& requests);
/// The reverse, for `Routes::serve`.
std::vector<detail::Routes::Link> unpack_requests(const std::vector<Message>& messages);

class Exchange {
public:
  /// Fills `outgoing`, and gives `incoming` its sizes.
  void pack(detail::Imports& imports);
  std::span<Message> outgoing() { return outgoing_.used(); }
  std::span<Message> incoming() { return incoming_.used(); }
  /// Call it once `incoming` has arrived. The imports refer to that until the next `pack`.
  void unpack(detail::Imports& imports);

private:
  /// Keeps its buffers from step to step, so that a steady one neither allocates nor clears them.
  class Messages {
  public:
    void restart() { lengths_.clear(); }
    /// Has `extend` go through the same messages again, which keep what they hold.
    void rewind() { std::ranges::fill(lengths_, 0); }
    /// Adds `size` bytes of any content to the message for `task`, and says where.
    std::byte* extend(int task, std::size_t size);
    /// Cuts off what is left from earlier steps.
    void trim();
    std::span<Message> used() { return {messages_.data(), lengths_.size()}; }

  private:
    std::vector<Message> messages_;
    std::vector<std::size_t> lengths_;
  };

  Messages outgoing_, incoming_;
  std::vector<std::byte*> pointers_; ///< for each incoming link of each import
};

} // namespace hpcweave::mpi
