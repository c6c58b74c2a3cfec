#include "paper_far_reads.hpp"

#include <hpcweave/dsl/launcher.hpp>
#include <hpcweave/sgrid/detail/paper_engine.hpp>

namespace hpcweave::sgrid::detail {
namespace {

constexpr std::size_t old_values = 0, new_values = 1;

/// The user's loops are out of sight, so what the linker has found speaks for them.
dsl::Survey survey() {
  const dsl::Reach all_round = dsl::reach_of(1, 1, 0) | dsl::reach_of(-1, -1, 0);
  return {.may_throw = hpcweave::detail::may_leave_a_loop_early(),
          .possible = {all_round | (are_far_reads_linked ? dsl::far_reach : 0), 0}};
}

constexpr dsl::SweepType written_by_hand{nullptr, survey, nullptr};

} // namespace

struct PaperEngine::Launch {
  explicit Launch(dsl::LatticeField& field)
      : declared{{field.lattice(), field.store().domain()}, {reads(field), overwrites(field)}},
        sets_some(field.lattice().env.block_count()) {}

  dsl::Declaration declared;
  std::optional<dsl::Launcher> launcher;
  std::vector<char> sets_some; ///< whether each block's kernel was seen to leave cells unset
};

Env& PaperEngine::env() {
  if (!field_) throw Error("there is no grid yet; call CreateGrid in Initialize");
  return field_->lattice().env;
}

void PaperEngine::adopt(const std::shared_ptr<GridState>& grid, Index page_size,
                        std::size_t element_size, const SideRule& outside) {
  launch_.reset();
  field_ = std::make_shared<dsl::LatticeField>(grid, "grid", element_size, Address{}, page_size);
  field_->set_rules({outside, outside, outside, outside});
  // So the bounds of what can be read directly are constants, in a partial block too.
  grid->least_block = grid->shape.block;
  const Index end = span(grid->shape.block.x) - 1;
  field_->store().reserve({{-1, -1, 0}, {end, end, 1}});
  launch_ = std::make_shared<Launch>(*field_);
}

void PaperEngine::reset_mmat() {
  settled_store().env().reset_mmat();
  std::ranges::fill(launch_->sets_some, false);
}

void PaperEngine::begin(bool warm_up) {
  if (warm_up) reset_mmat();
  launch_->declared.site = site_;
  launch_->launcher
      .emplace(dsl::AnyKernel(launch_->declared, nullptr, written_by_hand),
               dsl::Launcher::Loop::by_hand)
      .begin(warm_up);
}

Store& PaperEngine::settled_store() {
  if (env().step().is_open())
    throw Error("a loop over get_blocks must be followed by refresh, until that returns true");
  return field_->store();
}

PaperEngine::Memory PaperEngine::open(const Block& block) noexcept {
  std::array<dsl::Port, 2> ports;
  dsl::Piece piece{{}, ports};
  launch_->launcher->open(block, piece, launch_->sets_some[block.id]);
  return {ports[old_values].in, ports[new_values].out, piece.box.shape()};
}

// Copying the old values first would cost every kernel a pass over memory, so it is done only once
// a block is seen to need it.
void PaperEngine::close(const Block& block, bool complete) noexcept {
  if (std::uncaught_exceptions() > 0) return;
  const dsl::Piece piece{block.box, {}, &block, &env().step()};
  if (complete || std::exchange(launch_->sets_some[block.id], true))
    launch_->launcher->finish(piece);
  else
    launch_->launcher->give_up(piece);
}

void PaperEngine::refuse(const Block& block, Index x, Index y, const char* action) {
  const std::source_location site = env().step().site();
  const Box cells = field_->store().elements(block);
  const std::string kernel =
      site.line() == 0 ? "" : site.file_name() + (':' + std::to_string(site.line())) + ": ";
  throw Error(kernel, "the kernel of the block from ", cells.lo, " to ", cells.hi - ones, " ",
              action, " the cell ", block.box.lo + Address{x, y, 0}, ", at local address ",
              Address{x, y, 0});
}

} // namespace hpcweave::sgrid::detail
