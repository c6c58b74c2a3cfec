/// Lists of transfers, sorted by the task that holds their sources. Pure: an aspect carries the
/// requests and the packed data.
#pragma once

#include <hpcweave/bytes.hpp>
#include <hpcweave/transfer.hpp>
#include <hpcweave/window.hpp>

namespace hpcweave {
class Store;
}

namespace hpcweave::detail {

class Routes {
public:
  /// All that moves between this task and one other.
  struct Link {
    int task = 0;
    Index elements = 0;
    std::vector<Transfer> served; ///< of an outgoing link
  };

  /// Starts over with `count` empty lists, whose sources are blocks of `sources`.
  void reset(const Env& sources, std::size_t count);
  /// Different lists may be set concurrently.
  void set(std::size_t list, std::vector<Transfer> transfers);
  /// Once the lists are set: what this task asks of each other one.
  std::vector<Message> requests();
  /// Takes in what other tasks ask of this one.
  void serve(const std::vector<Message>& requests);

  const std::vector<Link>& incoming() const { return incoming_; }
  const std::vector<Link>& outgoing() const { return outgoing_; }
  bool is_remote(std::size_t list) const { return lists_[list].remote; }

  /// Writes the current values that `link` carries.
  static void pack(const Link& link, const Store& store, std::byte* to);
  /// Runs one list. `arrived` points to the packed values of each incoming link.
  void gather(std::size_t list, const Store& store, std::span<std::byte* const> arrived, Window to,
              Sources which = Sources::all) const;
  /// Where the values of each box of one list lie.
  std::vector<Window> sources(std::size_t list, const Store& store,
                              std::span<std::byte* const> arrived) const;

private:
  struct Slot {
    std::size_t link = 0;
    Index offset = 0;
  };
  struct List {
    std::vector<Transfer> transfers;
    std::vector<Slot> slots; ///< per transfer, if any is remote
    bool remote = false;
  };

  const Env* sources_ = nullptr;
  std::vector<List> lists_;
  std::vector<Link> incoming_, outgoing_;
};

} // namespace hpcweave::detail
