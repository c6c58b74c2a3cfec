/// The part of a launch that serves an ordered kernel. It takes the step in the rounds of a
/// Schedule, and sees that each piece finds in its ring what the pieces before it have written.
#pragma once

#include "ghosts.hpp"

#include <hpcweave/dsl/launcher.hpp>

namespace hpcweave::dsl {

class Pipeline {
public:
  /// Throws unless the kernel's accesses agree on an order. `kernel` must outlive this.
  Pipeline(const AnyKernel& kernel, Launcher::Loop loop);

  /// Collective. Before the first round of each attempt, once the kernel's footprint is known.
  void prepare();
  /// For each round.
  void declare(Step& step) const;
  /// After each `refresh`. False if the attempt is over.
  bool advance();
  bool is_under_way() const { return round_ > 0; }

  /// What that access gathers in this round; null if it gathers nothing, or another does for it.
  const Halo* halo_of(std::size_t access) const;
  Box share_of(const Block& block) const { return schedule().share_of(block, round_); }
  /// In the kernel of `block`: calls `compute(holder, box)` for each piece that falls to it.
  void for_each_piece(const Block& block,
                      const std::function<void(const Block&, const Box&)>& compute) const;

private:
  /// A field whose new values are read.
  struct Carried {
    std::size_t access; ///< that which looks furthest
    Upstream* upstream = nullptr;
  };

  void add_carried(std::size_t index);
  void check_reads() const;
  void check_start(const Access& access, const Upstream& upstream) const;
  bool can_share() const;
  const Schedule& schedule() const { return carried_.front().upstream->schedule(); }

  const AnyKernel& kernel_;
  const Declaration& declared_;
  Launcher::Loop loop_;
  std::vector<Carried> carried_;
  int round_ = 0;
};

} // namespace hpcweave::dsl
