#include <hpcweave/boundary.hpp>

#include <memory>

namespace hpcweave {

void Boundary::add_static(const Box& box, Bytes values) {
  if (box.empty()) return;
  if (values.empty() || values.size() % box.volume() != 0)
    throw Error("a Static block of ", box.volume(), " addresses cannot hold ", values.size(),
                " bytes");
  const std::size_t size = values.size() / box.volume();
  const auto held = std::make_shared<Bytes>(std::move(values));
  add_arithmetic(box, [=](const Box& part, Window to) {
    const Window from = Window::dense(held->data(), size, box.shape());
    copy(from.from(part.lo - box.lo), to, part.shape(), size);
  });
  blocks_.back().kind = BlockKind::static_data;
}

void Boundary::add_arithmetic(const Box& box, BoxFunction compute) {
  blocks_.push_back({{.kind = BlockKind::arithmetic, .box = box}, std::move(compute), {}});
}

void Boundary::add_reference(const Box& box, Mapping mapping, BoxFunction adjust) {
  blocks_.push_back({{.kind = BlockKind::reference, .box = box}, std::move(adjust), mapping});
}

const VirtualBlock* Boundary::find(Address address) const {
  for (const VirtualBlock& block : blocks_)
    if (block.box.contains(address)) return &block;
  return nullptr;
}

} // namespace hpcweave
