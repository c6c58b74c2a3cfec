/// Lists of transfers, sorted by the task that holds their sources. Pure: an aspect carries the
/// requests and the packed data.
#pragma once

#include <hpcweave/dsl/bytes.hpp>
#include <hpcweave/dsl/transfer.hpp>
#include <hpcweave/dsl/window.hpp>

namespace hpcweave::detail {

class Partition;
class StoreMemory;

class Routes {
public:
  /// All that moves between this task and one other.
  struct Link {
    int task = 0;
    Index elements = 0;
    std::vector<Transfer> served; ///< of a request, or an outgoing link
  };
  /// Where the elements of a transfer lie in an incoming link.
  struct Slot {
    std::size_t link = 0;
    Index offset = 0;
  };

  /// Starts over with `count` empty lists, whose sources are blocks of `sources`.
  void reset(const Partition& sources, std::size_t count);
  /// Different lists may be set concurrently.
  void set(std::size_t list, std::vector<Transfer> transfers);
  /// Once the lists are set: what this task asks of each other one.
  std::vector<Link> requests();
  /// Takes in what other tasks ask of this one.
  void serve(std::vector<Link> requests);

  const std::vector<Link>& incoming() const { return incoming_; }
  const std::vector<Link>& outgoing() const { return outgoing_; }
  /// One more than the greatest x at which a transfer of the list lands.
  Index length(std::size_t list) const { return lists_[list].length; }
  bool is_remote(std::size_t list) const { return lists_[list].remote; }
  std::span<const Transfer> transfers(std::size_t list) const { return lists_[list].transfers; }
  /// Of a transfer whose source is on another task.
  Slot slot(std::size_t list, std::size_t transfer) const { return lists_[list].slots[transfer]; }
  /// Changes with each `reset`, and is never shared by two Routes.
  std::uint64_t edition() const { return edition_; }

  /// Writes the current values that `link` carries.
  static void pack(const Link& link, const StoreMemory& store, std::byte* to);
  /// Runs one list. `arrived` points to the packed values of each incoming link.
  void gather(std::size_t list, const StoreMemory& store, std::span<std::byte* const> arrived,
              Window to, Sources which = Sources::all) const;
  /// Where the values of each box of one list lie.
  std::vector<Window> sources(std::size_t list, const StoreMemory& store,
                              std::span<std::byte* const> arrived) const;

private:
  struct List {
    std::vector<Transfer> transfers;
    std::vector<Slot> slots; ///< per transfer, if any is remote
    Index length = 0;
    bool remote = false;
  };

  const Partition* sources_ = nullptr;
  std::uint64_t edition_ = 0;
  std::vector<List> lists_;
  std::vector<Link> incoming_, outgoing_;
};

} // namespace hpcweave::detail
