#include <hpcweave/detail/cache.hpp>
#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/sgrid/stencil.hpp>

namespace hpcweave::sgrid::detail {
namespace {

template <class... Parts> Error error_at(const Call& call, const Parts&... parts) {
  return Error(call.site.file_name(), ':', call.site.line(), ": ", parts...);
}

/// How far `box` stays inside `domain` on `side`; negative if it sticks out.
Index clearance(const Box& box, const Box& domain, int side) {
  const int axis = side / 2;
  return side % 2 == 0 ? box.lo[axis] - domain.lo[axis] : domain.hi[axis] - box.hi[axis];
}

bool is_open(const FieldState& field, int side) {
  return field.rule(side).kind == SideRule::Kind::none;
}

bool within_rings(std::span<const Port> ports) {
  return std::ranges::all_of(ports, [](const Port& p) { return (p.touched & ~p.valid) == 0; });
}

} // namespace

void read_beyond_ring(const Tile& tile, std::size_t port, Address cell, Address offset,
                      void* value) {
  if (tile.way_out) std::longjmp(*tile.way_out, 1);
  Store& store = *tile.ports[port].store;
  Step& step = store.env().step();
  if (reach_of(offset.x, offset.y, offset.z) == far_reach)
    store.read(step, *tile.block, cell + offset, value);
  else
    store.read_once(step, *tile.block, cell + offset, value);
}

void refuse_axis(const Tile& tile, std::size_t port, int axis) {
  const Store& store = *tile.ports[port].store;
  const std::source_location site = store.env().step().site();
  throw Error(site.file_name(), ':', site.line(), ": the kernel reads field '", store.name(),
              "' along the axis ", axis, ", which its grid lacks; axes count from 0");
}

Pass::Pass(const Call& call)
    : call_(call), env_(call.grid->env), footprint_(call.grid->footprints[call.identity]) {
  if (call.grid->in_kernel) throw error_at(call, "a kernel cannot run inside another");
  const Box& range = call.range;
  const auto refuse_range = [&](const std::string& what, const Box& box) {
    throw error_at(call, "the range ", range.lo, " to ", range.hi - ones, " goes beyond ", what,
                   ", which spans ", box.lo, " to ", box.hi - ones);
  };
  for (const Operand& operand : call.operands) {
    const Store& store = operand.field->store();
    if (&operand.field->grid() != call.grid)
      throw error_at(call, "field '", store.name(), "' is on another grid than the range");
    for (int side = 0; side < 6 && !store.domain().contains(range); ++side)
      if (clearance(range, store.domain(), side) < 0 &&
          (operand.written || is_open(*operand.field, side)))
        refuse_range("field '" + store.name() + "'", store.domain());
  }
  if (!env_.box().contains(range)) refuse_range("the grid", env_.box());
  if (!footprint_.survey) survey();
  call.grid->in_kernel = true;
}

Pass::~Pass() {
  call_.grid->in_kernel = false;
  // An exception has left some rings half filled.
  if (is_under_way_)
    for (const Operand& operand : call_.operands) operand.field->forget_fills();
}

// Rings take in at once all that a kernel may read, unless the optimiser knows no bound, or a
// boundary function could then fail for a cell that is never read.
void Pass::survey() {
  const Survey& found = footprint_.survey.emplace(call_.survey());
  footprint_.reach.assign(call_.operands.size(), 0);
  for (std::size_t i = 0; i < call_.operands.size(); ++i) {
    bool is_bounded = !call_.operands[i].field->may_throw();
    for (int side = 0; side < 6; ++side)
      is_bounded = is_bounded && distance_on(side, found.possible[i]) < widest_ring;
    if (is_bounded) footprint_.reach[i] = found.possible[i];
  }
  footprint_.proved = footprint_.reach == found.possible;
}

/// Sweeps `part` of `whole` with `ports`, which start as its own, and throws the results away.
/// False if the kernel throws.
bool Pass::trial(const Tile& whole, const Box& part, std::vector<Port>& ports) const {
  std::vector<Chunk> scratch;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    Port& port = ports[i];
    port.in = port.in.from(part.lo - whole.box.lo);
    if (!call_.operands[i].written) continue;
    const std::size_t row = part.shape().x * port.store->element_size();
    port.out = {scratch.emplace_back(allocate(row, Contents::any, "a dry run")).data(), {}};
  }
  Tile tile{part, ports, whole.block, true};
  try {
    call_.sweep(call_.kernel, tile);
  } catch (...) {
    return false; // The real sweep will throw again, in its turn.
  }
  return true;
}

void Pass::begin_dry_run() {
  Step& step = env_.begin(call_.site);
  step.add_notes(call_.operands.size());
  for (const Operand& operand : call_.operands)
    if (!operand.written) step.reads(operand.field->store());
}

void Pass::dry_run(const Block& block) const {
  Box cells = block.box & call_.range;
  for (const Operand& operand : call_.operands) cells = cells & operand.field->store().domain();
  if (cells.empty()) return;

  // The cell nearest to the block's middle, which has most of its neighbours at hand. Without
  // a ring, each read is searched for and noted.
  Address middle;
  for (int axis = 0; axis < 3; ++axis)
    middle[axis] = std::clamp((block.box.lo[axis] + block.box.hi[axis] - 1) / 2, cells.lo[axis],
                              cells.hi[axis] - 1);
  const Box cell = Box::cell(middle);
  std::vector<Port> ports;
  for (const Operand& operand : call_.operands) {
    Store& store = operand.field->store();
    ports.push_back({store.current(block).from(middle - block.box.lo), {}, 0, 0, &store});
  }
  trial({cell, {}, &block}, cell, ports);
  for (std::size_t i = 0; i < ports.size(); ++i) env_.step().note(i, ports[i].touched);
}

void Pass::learn() {
  const Step& step = env_.step();
  for (std::size_t i = 0; i < footprint_.reach.size(); ++i) footprint_.reach[i] |= step.noted(i);
  footprint_.proved = footprint_.reach == footprint_.survey->possible;
  footprint_.epoch = env_.epoch();
}

std::span<Ring* const> Pass::choose_rings() {
  rings_.assign(call_.operands.size(), nullptr);
  for (std::size_t i = 0; i < rings_.size(); ++i) {
    FieldState& field = *call_.operands[i].field;
    const auto fills_field = [&](const Ring* ring) {
      return ring && &ring->store() == &field.store();
    };
    if (call_.operands[i].written || std::ranges::any_of(rings_, fills_field)) continue;
    const Box& domain = field.store().domain();
    const Reach reach = reach_in(field) & ring_bits;
    if (reach == 0 && domain.contains(call_.range)) continue;
    rings_[i] = &field.ring({reach, upper(domain.hi, call_.range.hi), {}});
  }
  return rings_;
}

bool Pass::reads_far(std::size_t operand) const {
  return !footprint_.proved || (footprint_.reach[operand] & far_reach) != 0;
}

/// Over all the operands that name `field`.
Reach Pass::reach_in(const FieldState& field) const {
  Reach reach = 0;
  for (std::size_t i = 0; i < call_.operands.size(); ++i)
    if (call_.operands[i].field == &field) reach |= footprint_.reach[i];
  return reach;
}

void Pass::find_hazards() {
  near_open_side_ = false;
  may_throw_ = footprint_.survey->may_throw;
  for (std::size_t i = 0; i < call_.operands.size(); ++i) {
    const FieldState& field = *call_.operands[i].field;
    if (call_.operands[i].written) continue;
    may_throw_ |= reads_far(i) || (rings_[i] && field.may_throw());
    for (int side = 0; side < 6; ++side)
      near_open_side_ |=
          is_open(field, side) && clearance(call_.range, field.store().domain(), side) <
                                      distance_on(side, footprint_.reach[i]);
  }
  may_throw_ |= near_open_side_;
  is_under_way_ = true;
}

/// Also drops the rings that are filled already.
bool Pass::choose_rolling() {
  rolling_ = false;
  bool far = false;
  for (std::size_t i = 0; i < rings_.size(); ++i) {
    const FieldState& field = *call_.operands[i].field;
    if (rings_[i] && rings_[i]->filled_version == field.store().version() && !field.varies())
      rings_[i] = nullptr;
    far = far || reads_far(i);
    rolling_ = rolling_ || (call_.operands[i].written && field.store().outgrows_cache() &&
                            reach_in(field) != 0);
  }
  // Keeping the old values for a failure would cost more than a second buffer.
  rolling_ = rolling_ && !far && !(may_throw_ && hpcweave::detail::program_may_catch());
  return rolling_;
}

void Pass::choose_order() {
  // More planes than a processor's own prefetchers can follow.
  const bool is_deep = std::ranges::any_of(footprint_.reach, [](Reach reach) {
    return distance_on(4, reach) + distance_on(5, reach) > 4;
  });
  const bool is_large = std::ranges::any_of(call_.operands, [](const Operand& operand) {
    return operand.field->store().outgrows_cache();
  });
  // Strips keep such planes in cache. A reduction needs one order whatever the reach, and so does
  // the first exception.
  constexpr Index cache_per_row = 64 << 10;
  strip_ = is_deep && call_.reductions.empty() && !footprint_.survey->may_throw
               ? std::max<Index>(4, hpcweave::detail::cache_sizes().second / cache_per_row)
               : 0;
  // Prefetches that come all at once stall.
  run_ = is_deep ? 64 : is_large && call_.grid->shape.dimensions > 1 ? 128 : 0;
}

void Pass::declare() {
  Step& step = env_.begin(call_.site);
  step.computes(call_.range.volume());
  if (!footprint_.proved) {
    step.may_miss();
    step.add_notes(call_.operands.size());
  }
  if (!may_throw_) step.cannot_throw();
  for (Reduction* reduction : call_.reductions) step.reduces(*reduction);

  versions_.clear();
  for (std::size_t i = 0; i < rings_.size(); ++i) {
    FieldState& field = *call_.operands[i].field;
    Store& store = field.store();
    versions_.push_back(store.version());
    if (call_.operands[i].written) {
      if (reach_in(field) == 0)
        step.writes(store);
      else if (rolling_)
        step.replaces(store);
      else
        step.rewrites(store);
      continue;
    }
    if (rings_[i]) step.reads(store, rings_[i]->plan());
    if (reads_far(i)) step.reads(store);
  }
}

bool Pass::open(const Block& block, Tile& tile) const {
  tile.box = block.box & call_.range;
  tile.block = &block;
  tile.strip = strip_;
  tile.run = run_;
  // A ring that is left half filled would spoil others that share its cells.
  if (rolling_ || !tile.box.empty())
    for (const Ring* ring : rings_)
      if (ring) ring->fill(block, rolling_ ? Sources::remote : Sources::all);
  if (tile.box.empty()) return false;

  const Address first = tile.box.lo - block.box.lo;
  for (std::size_t i = 0; i < rings_.size(); ++i) {
    Store& store = call_.operands[i].field->store();
    Port& port = tile.ports[i];
    port = {store.current(block).from(first), {}, footprint_.reach[i] | far_reach, 0, &store};
    if (!call_.operands[i].written) continue;
    const bool whole = tile.box == store.elements(block);
    port.out = (whole ? store.overwrite(block) : store.modify(block, tile.box)).from(first);
  }
  if (near_open_side_ && !check_open_sides(tile)) return false;
  tile.is_covered = is_covered(tile);
  return true;
}

// Where all cells read alike, the first speaks for the others.
bool Pass::is_covered(const Tile& tile) const {
  if (footprint_.reads_far()) return false;
  if (footprint_.proved || !footprint_.survey->is_uniform) return footprint_.proved;
  std::vector<Port> ports(tile.ports.begin(), tile.ports.end());
  return trial(tile, Box::cell(tile.box.lo), ports) &&
         std::ranges::none_of(ports, [](const Port& port) {
           return (port.touched & ~(port.valid & ring_bits)) != 0;
         });
}

// The ring holds nothing beyond a side without a condition. Whether the kernel reads there may
// depend on the cell, as in `cell.i > 0 ? u(-1) : 0`, so the layers near that side get a trial.
bool Pass::check_open_sides(const Tile& tile) const {
  for (std::size_t i = 0; i < tile.ports.size(); ++i)
    for (int side = 0; side < 6; ++side) {
      const FieldState& field = *call_.operands[i].field;
      if (!is_open(field, side)) continue;
      const Box& domain = field.store().domain();
      const int axis = side / 2;
      for (Index depth = 0; depth < distance_on(side, footprint_.reach[i]); ++depth) {
        Box layer = tile.box;
        layer.lo[axis] = side % 2 == 0 ? depth : domain.hi[axis] - 1 - depth;
        layer.hi[axis] = layer.lo[axis] + 1;
        if (!tile.box.contains(layer)) continue;

        std::vector<Port> ports;
        const auto distance_read = [&](const Box& part) {
          ports.assign(tile.ports.begin(), tile.ports.end());
          ports[i].valid &= ~side_reach(side, widest_ring) | side_reach(side, depth);
          trial(tile, part, ports);
          ports[i].valid = tile.ports[i].valid;
          return distance_on(side, ports[i].touched);
        };
        if (distance_read(layer) <= depth) continue;
        if (!close({layer, ports})) return false;
        for_each_address(layer, [&](Address cell) {
          Address read = cell;
          const Index distance = distance_read(Box::cell(cell));
          read[axis] += side % 2 == 0 ? -distance : distance;
          if (distance > depth && !env_.step().missed())
            throw error_at(call_, "no block holds the address ", read, " of field '",
                           field.store().name(), "', which the kernel reads from ", cell,
                           "; give the field a condition on its ", side_name(side), " side");
        });
      }
    }
  return true;
}

bool Pass::close(const Tile& tile) const {
  Step& step = env_.step();
  if (!footprint_.proved)
    for (std::size_t i = 0; i < tile.ports.size(); ++i) step.note(i, tile.ports[i].touched);
  if (!within_rings(tile.ports)) step.miss();
  return !step.missed();
}

void Pass::finish(const Tile& tile) const {
  if (!close(tile) || !rolling_) return;
  for (const Operand& operand : call_.operands)
    if (operand.written) operand.field->store().commit(*tile.block);
}

bool Pass::end(bool committed) {
  is_under_way_ = false;
  // Blocks may have changed owner in `refresh`, which keeps what is known of the kernel.
  if (!footprint_.proved) learn();
  footprint_.epoch = env_.epoch();

  const Box& range = call_.range;
  const bool on_every_block = !(env_.block(0).box & range).empty() &&
                              !(env_.block(env_.block_count() - 1).box & range).empty();
  for (std::size_t i = 0; i < rings_.size() && committed && on_every_block; ++i)
    if (rings_[i]) rings_[i]->filled_version = versions_[i];
  return committed;
}

} // namespace hpcweave::sgrid::detail
