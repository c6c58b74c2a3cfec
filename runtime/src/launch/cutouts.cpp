#include <hpcweave/dsl/cutouts.hpp>

#include "buffers.hpp"
#include "ghosts.hpp"

namespace hpcweave::dsl {

Cutouts::Cutouts(Env& readers, LatticeField& field, Address shape,
                 std::function<Box(const Block&)> box_of)
    : field_(field), edition_(field.ghosts().edition()), shape_(shape), box_of_(std::move(box_of)),
      halo_(std::make_unique<Halo>(readers, field.store())) {}

Cutouts::~Cutouts() = default;

bool Cutouts::are_of(LatticeField& field) const { return field.ghosts().edition() == edition_; }

void Cutouts::add_to(Declaration& kernel) {
  kernel.add({&field_.store(), Use::read, this, &field_});
  kernel.may_throw |= field_.any_rule(&SideRule::may_throw);
}

bool Cutouts::prepare(std::source_location /*site*/) {
  if (plan().is_current()) return false;
  halo_->build([this](const Block& block) -> Halo::Parts {
    const Box box = box_of_(block);
    return {{box}, box.lo};
  });
  return true;
}

void Cutouts::declare(Step& step, const Read& read) const { step.reads(read.store, plan()); }

void Cutouts::gather(const Block& block, const Read& read, Port& port) const {
  port.in = buffer_of_port(read.port, shape_, read.store.element_size());
  halo_->fill(block, port.in);
}

const Plan& Cutouts::plan() const { return halo_->plan(); }

std::span<const Patches> Cutouts::patches() const { return halo_->patches(); }

} // namespace hpcweave::dsl
