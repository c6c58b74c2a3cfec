#include <hpcweave/coupling/detail/folding.hpp>

#include <numeric>

namespace hpcweave::coupling::detail {
namespace {

/// Along one axis, what the sheets of a layer of blocks have for one block of the field.
struct Overlap {
  struct Term {
    Index place; ///< on the sheet
    Index value; ///< counted from the block's first
  };

  Index bucket; ///< the layer's first
  std::vector<Term> terms;
};

} // namespace

Folding::Target::Target(const FieldState& field)
    : env(&field.grid().env), cells(field.grid().cells),
      faces(field.grid().box(field.centring()).hi - cells), values(field.store().domain().hi) {
  for (int axis = 0; axis < 3; ++axis)
    is_periodic[axis] = field.rule(2 * axis).kind == dsl::SideRule::Kind::periodic;
}

Index Folding::Target::home(int axis, Index index) const {
  const Index period = is_periodic[axis] ? cells[axis] : 2 * cells[axis];
  index = (index % period + period) % period;
  return index < values[axis] ? index : period - (1 - faces[axis]) - index;
}

Folding::Folding(Engine& engine, Sheets sheets, const FieldState& field)
    : engine_(engine), sheets_(std::move(sheets)), target_(field), grid_(field.shared_grid()),
      plan_(*target_.env, engine.env) {}

bool Folding::prepare(std::source_location /*site*/) {
  if (plan_.is_current()) return false;
  starts_.assign(target_.env->owned().size(), {});
  plan_.build([&](const Block& block) { return transfers(block); });
  return true;
}

std::vector<Transfer> Folding::transfers(const Block& block) {
  const Box box = block.box & Box{{}, target_.values};
  std::array<std::vector<Overlap>, 3> overlaps;
  for (int axis = 0; axis < 3; ++axis)
    for (std::size_t layer = 0; const SheetAxis& sheet : sheets_.along(axis)) {
      Overlap overlap{engine_.cuts[axis][layer++], {}};
      for (Index place = 0; place < sheet.size; ++place)
        if (const Index home = target_.home(axis, sheet.start + place);
            box.lo[axis] <= home && home < box.hi[axis])
          overlap.terms.push_back({place, home - box.lo[axis]});
      if (!overlap.terms.empty()) overlaps[axis].push_back(std::move(overlap));
    }

  // Until the values' terms have been counted, `places` says whose each is.
  std::vector<Transfer> transfers;
  std::vector<std::uint32_t>& starts = starts_[target_.env->index_of(block)];
  starts.assign(box.volume() + 1, 0);
  const Box sheet{{}, sheets_.shape()}, values{{}, box.shape()};
  const Address layers{std::ssize(overlaps[0]), std::ssize(overlaps[1]), std::ssize(overlaps[2])};
  for_each_address({{}, layers}, [&](Address at) {
    const Overlap &x = overlaps[0][at.x], &y = overlaps[1][at.y], &z = overlaps[2][at.z];
    Transfer& transfer = transfers.emplace_back();
    transfer.source = engine_.env.find({x.bucket, y.bucket, z.bucket})->id;
    for (const Overlap::Term& k : z.terms)
      for (const Overlap::Term& j : y.terms)
        for (const Overlap::Term& i : x.terms) {
          transfer.picks.push_back(sheet.offset_of({i.place, j.place, k.place}));
          transfer.places.push_back(values.offset_of({i.value, j.value, k.value}));
          ++starts[transfer.places.back() + 1];
        }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> next = starts;
  for (Transfer& transfer : transfers)
    for (std::uint32_t& place : transfer.places) place = next[place]++;
  return transfers;
}

void Folding::declare(Step& step, const Read& read) const { step.reads(read.store, plan_); }

void Folding::gather(const Block& block, const Read& read, dsl::Port& port) const {
  port.in = buffer(read, plan_.length(block));
  port.table = starts_[target_.env->index_of(block)].data();
  plan_.gather(block, read.store, port.in);
}

std::optional<dsl::Gathering> Folding::describe(const Block& block, const Read& /*read*/) const {
  return dsl::Gathering{&plan_, plan_.length(block)};
}

dsl::BlockTable Folding::starts() const {
  return {plan_.routes().edition(), [this](const Block& block) {
            return dsl::bytes_of(starts_[target_.env->index_of(block)]);
          }};
}

dsl::BlockTable Folding::loads() {
  if (std::exchange(sorts_, engine_.sorts()) != engine_.sorts())
    loads_edition_ = dsl::new_edition();
  return {loads_edition_, [this](const Block& block) {
            return dsl::bytes_of(
                std::vector{Load{sheets_.of(block), engine_.storage.count(block)}});
          }};
}

} // namespace hpcweave::coupling::detail
