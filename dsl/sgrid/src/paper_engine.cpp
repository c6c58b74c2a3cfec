#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/sgrid/detail/paper_engine.hpp>

extern "C" [[gnu::weak]] const char hpcweave_sgrid_reads_far; // see mark_far_read

namespace hpcweave::sgrid::detail {

GridState& PaperEngine::grid() {
  if (!field_) throw Error("there is no grid yet; call CreateGrid in Initialize");
  return field_->grid();
}

void PaperEngine::adopt(std::shared_ptr<GridState> grid, Index page_size, std::size_t element_size,
                        const SideFunction& outside) {
  field_ = std::make_shared<FieldState>(grid, "grid", element_size, Centring::cell, page_size);
  field_->store().boundary().add_arithmetic(Box::everything(), at_time_of(*grid, outside));
  // The ring of a partial block reaches as far as that of a whole one, so that the bounds of what
  // can be read directly are constants.
  const Reach all_round = reach_of(1, 1, 0) | reach_of(-1, -1, 0);
  ring_ = &field_->ring({all_round, grid->shape.cells, grid->shape.block});
  const Index end = span(grid->shape.block.x) - 1;
  field_->store().reserve({{-1, -1, 0}, {end, end, 1}});
  blocks_.assign(grid->env.block_count(), {});
}

void PaperEngine::reset_mmat() {
  settled_store().env().reset_mmat();
  std::ranges::fill(blocks_, BlockState{});
}

bool PaperEngine::choose_rolling(bool warm_up) {
  const bool may_be_undone =
      hpcweave::detail::has_early_exit() && hpcweave::detail::program_may_catch();
  rolling_ = !warm_up && !may_be_undone && &hpcweave_sgrid_reads_far == nullptr &&
             field_->store().outgrows_cache();
  return rolling_;
}

void PaperEngine::declare() {
  Store& store = field_->store();
  Step& step = store.env().begin(site_);
  step.computes(store.domain().volume());
  step.may_miss();
  if (!hpcweave::detail::has_early_exit()) step.cannot_throw();
  if (rolling_) return step.replaces(store);
  if (!is_filled_) step.reads(store, ring_->plan());
  step.reads(store);
  step.rewrites(store);
}

Store& PaperEngine::settled_store() {
  if (grid().env.step().is_open())
    throw Error("a loop over get_blocks must be followed by refresh, until that returns true");
  return field_->store();
}

PaperEngine::Memory PaperEngine::open(const Block& block) noexcept {
  Store& store = field_->store();
  if (!is_filled_) ring_->fill(block);
  const Window out = blocks_[block.id].sets_some ? store.modify(block) : store.overwrite(block);
  return {store.current(block), out, store.elements(block).shape()};
}

// Copying the old values first would cost every kernel a pass over memory, so it is done only once
// a block is seen to need it.
void PaperEngine::close(const Block& block, bool complete) noexcept {
  if (std::uncaught_exceptions() > 0) return;
  BlockState& state = blocks_[block.id];
  const bool whole = complete || state.sets_some;
  if (!whole) {
    state.sets_some = true;
    grid().env.step().miss();
  }
  if (!rolling_) return;
  if (!whole) return field_->store().discard(block);
  field_->store().commit(block);
  grid().env.step().finish(block);
}

void PaperEngine::read(const Block& block, Index x, Index y, void* value) {
  field_->store().read(grid().env.step(), block, block.box.lo + Address{x, y, 0}, value);
}

void PaperEngine::refuse(const Block& block, Index x, Index y, const char* action) {
  const std::source_location site = grid().env.step().site();
  const Box cells = field_->store().elements(block);
  const std::string kernel =
      site.line() == 0 ? "" : site.file_name() + (':' + std::to_string(site.line())) + ": ";
  throw Error(kernel, "the kernel of the block from ", cells.lo, " to ", cells.hi - ones, " ",
              action, " the cell ", block.box.lo + Address{x, y, 0}, ", at local address ",
              Address{x, y, 0});
}

} // namespace hpcweave::sgrid::detail
