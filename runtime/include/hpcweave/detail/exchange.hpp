/// The messages of one step: one to and from each peer, holding every Store that the step reads.
#pragma once

#include <hpcweave/block.hpp>
#include <hpcweave/bytes.hpp>
#include <hpcweave/detail/routes.hpp>

namespace hpcweave::detail {

class Exchange {
public:
  struct Import {
    const Routes* routes;
    Store* store;
    bool fills_pages; ///< the data goes to Buffer-only blocks, where any block may read it
    std::size_t first_pointer = 0;
  };

  void clear() { imports_.clear(); }
  void add(const Import& import);

  /// Fills `outgoing`, and gives `incoming` its sizes.
  void pack();
  std::span<Message> outgoing() { return outgoing_.used(); }
  std::span<Message> incoming() { return incoming_.used(); }
  /// Call once `incoming` has arrived.
  void unpack();

  /// Whether `block` of `env` must wait for `unpack`.
  bool waits(const Env& env, const Block& block) const;
  /// Where the values of each incoming link of `routes` are. Throws unless the step reads them.
  std::span<std::byte* const> arrived(const Routes& routes, const Store& store) const;

private:
  /// Keeps its buffers from step to step, so that a steady one neither allocates nor clears them.
  class Messages {
  public:
    void restart() { lengths_.clear(); }
    /// Adds `size` bytes of any content to the message for `task`, and says where.
    std::byte* extend(int task, std::size_t size);
    /// Cuts off what is left from earlier steps.
    void trim();
    std::span<Message> used() { return {messages_.data(), lengths_.size()}; }

  private:
    std::vector<Message> messages_;
    std::vector<std::size_t> lengths_;
  };

  std::vector<Import> imports_;
  Messages outgoing_, incoming_;
  std::vector<std::byte*> pointers_;
};

} // namespace hpcweave::detail
