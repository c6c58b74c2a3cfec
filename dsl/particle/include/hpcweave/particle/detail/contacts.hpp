/// A state for each pair in the neighbour lists, without its C++ type.
///
/// States lie in rows like those of the lists, so the pair loop streams through them. After a sort,
/// each particle fetches its old rows, and matches them with its new neighbours by their keys.
///
/// The rows of slots are kept too. A host and a device may list different pairs that are too far
/// apart to matter, and a run that is saved on one may resume on the other.
#pragma once

#include <hpcweave/particle/detail/baggage.hpp>
#include <hpcweave/particle/detail/referrer.hpp>

namespace hpcweave::particle::detail {

class Contacts final : public Referrer {
public:
  /// A row has the first word of each lane's state, then the second, and so on.
  struct Format {
    std::size_t word_size, words;
  };

  /// `initial` is a row of the states that new contacts have.
  Contacts(Engine& engine, const std::string& name, Format format, ByteView initial,
           std::source_location site);

  /// Collective. Afterwards the rows are those of the particles' present neighbours.
  void catch_up(std::source_location site);

  /// The particles of a slice claim the same rows.
  Column& claims() { return baggage_.column(); }
  Store& others() { return others_; }
  Store& states() { return states_; }

private:
  /// A neighbour's id, or a negative number that names a wall particle or nobody.
  using Keys = std::array<Id, lanes>;

  void forget(std::span<const Id> ids, std::source_location site) override;
  void rematch(const Block& block);
  /// Of each slot around the block.
  std::vector<Id> keys_of(const Surroundings& around, const Id* ids) const;
  /// Gives the new contacts in a lane of `states` the old states that have their keys.
  void inherit(std::span<const Keys> old_keys, const std::byte* old_states, int old_lane,
               std::span<const Keys> keys, std::byte* states, int lane) const;

  Format format_;
  Bytes initial_;
  Baggage baggage_;
  Store others_, keys_, states_;
  std::vector<Id> removed_; ///< in order; since the rows were made
};

} // namespace hpcweave::particle::detail
