/// The Pattern that brings each value of a field what the sheets have collected for it.
///
/// What lies beyond a periodic side enters opposite, and what lies beyond any other is mirrored, so
/// nothing is lost. A value's terms come in the order of their blocks of particles, z slowest, and
/// of their places on each sheet.
#pragma once

#include <hpcweave/coupling/detail/sheets.hpp>

namespace hpcweave::coupling::detail {

/// `port.in` has the terms of one value after another, and `port.table` the `starts` of the block.
class Folding final : public dsl::Pattern {
public:
  /// What it needs to know of a field.
  struct Target {
    explicit Target(const FieldState& field);
    bool operator==(const Target&) const = default;

    /// The index of the value that takes the terms of `index`.
    Index home(int axis, Index index) const;

    Env* env;
    Address cells, faces, values;
    std::array<bool, 3> is_periodic{};
  };

  Folding(Engine& engine, Sheets sheets, const FieldState& field);

  const Sheets& sheets() const { return sheets_; }
  const Target& target() const { return target_; }
  /// If so it must not be used, even for a new grid at the same address.
  bool has_outlived_its_grid() const { return grid_.expired(); }

  bool prepare(std::source_location site) override;
  void declare(Step& step, const Read& read) const override;
  void gather(const Block& block, const Read& read, dsl::Port& port) const override;
  std::optional<dsl::Gathering> describe(const Block& block, const Read& read) const override;

  // Tables for a device.

  /// Once prepared: where the terms of each of a block's values start, x fastest, and their end.
  dsl::BlockTable starts() const;
  /// For each block of particles, as they now are: its Load.
  dsl::BlockTable loads();

  struct Load {
    Sheet sheet;
    Slot count;
  };

private:
  std::vector<Transfer> transfers(const Block& block);

  Engine& engine_;
  Sheets sheets_;
  Target target_;
  std::weak_ptr<const sgrid::detail::GridState> grid_;
  Plan plan_;
  std::vector<std::vector<std::uint32_t>> starts_; ///< for each owned block
  std::uint64_t loads_edition_ = dsl::new_edition();
  Index sorts_ = 0; ///< of the particles, in that edition
};

} // namespace hpcweave::coupling::detail
