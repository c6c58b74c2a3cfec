#include <hpcweave/sgrid/detail/paper_engine.hpp>

namespace hpcweave::sgrid::detail {

GridState& PaperEngine::grid() {
  if (!field_) throw Error("there is no grid yet; call CreateGrid in Initialize");
  return field_->grid();
}

void PaperEngine::adopt(std::shared_ptr<GridState> grid, Index page_size, std::size_t element_size,
                        const BoxFunction& outside) {
  field_ = std::make_shared<FieldState>(grid, "grid", element_size, Centring::cell, page_size);
  field_->store().boundary().add_arithmetic(Box::everything(), outside);
  // The ring of a partial block reaches as far as that of a whole one, so that the bounds of what
  // can be read directly are constants.
  const Reach all_round = reach_of(1, 1, 0) | reach_of(-1, -1, 0);
  ring_ = &field_->ring({all_round, grid->shape.cells, grid->shape.block});
  sets_some_.assign(grid->env.block_count(), false);
}

void PaperEngine::reset_mmat() {
  settled_store().env().reset_mmat();
  std::ranges::fill(sets_some_, false);
}

void PaperEngine::declare() {
  Store& store = field_->store();
  Step& step = store.env().begin(site_);
  step.reads(store, ring_->plan());
  step.reads(store);
  step.rewrites(store);
}

Store& PaperEngine::settled_store() {
  if (grid().env.step().is_open())
    throw Error("a loop over get_blocks must be followed by refresh, until that returns true");
  return field_->store();
}

PaperEngine::Memory PaperEngine::open(const Block& block) {
  Store& store = field_->store();
  ring_->fill(block);
  return {store.current(block), sets_some_[block.id] ? store.modify(block) : store.overwrite(block),
          store.elements(block).shape()};
}

// Copying the old values first would cost every kernel a pass over memory, so it is done only once
// a block is seen to need it.
void PaperEngine::close(const Block& block, bool complete) {
  if (complete || sets_some_[block.id] || std::uncaught_exceptions() > 0) return;
  sets_some_[block.id] = true;
  grid().env.step().miss();
}

void PaperEngine::read(const Block& block, Address address, void* value) {
  field_->store().read(grid().env.step(), block, block.box.lo + address, value);
}

void PaperEngine::refuse(const Block& block, Address address, const char* action) {
  const std::source_location site = grid().env.step().site();
  const Box cells = field_->store().elements(block);
  const std::string kernel =
      site.line() == 0 ? "" : site.file_name() + (':' + std::to_string(site.line())) + ": ";
  throw Error(kernel, "the kernel of the block from ", cells.lo, " to ", cells.hi - ones, " ", action,
              " the cell ", block.box.lo + address, ", at local address ", address);
}

} // namespace hpcweave::sgrid::detail
