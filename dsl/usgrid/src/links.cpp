#include <hpcweave/usgrid/detail/links.hpp>

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/dsl/interim.hpp>
#include <hpcweave/dsl/resumed.hpp>
#include <hpcweave/usgrid/detail/paged_reads.hpp>

#include <deque>

namespace hpcweave::usgrid::detail {

Links::Links(const std::string& name, std::shared_ptr<Elements> readers,
             std::shared_ptr<Elements> sources, Runs runs)
    : readers_(std::move(readers)), sources_(std::move(sources)), serial_(readers_->new_serial()),
      cuts_(sources_->cuts()), runs_(runs), layout_(Layout::dense),
      rows_(std::make_shared<Store>(readers_->env(), name, sizeof(Id), Layout::ragged)),
      plan_(readers_->env(), sources_->env()) {}

Links::Links(const std::string& name, std::shared_ptr<Elements> readers,
             std::shared_ptr<Elements> sources, std::vector<Id> cuts)
    : readers_(std::move(readers)), sources_(std::move(sources)), cuts_(std::move(cuts)),
      runs_(Runs::ignore), layout_(Layout::ragged),
      rows_(dsl::transient_store(readers_->env(), name, sizeof(Id))),
      plan_(readers_->env(), sources_->env()) {}

const Block& Links::holder(Id address) const {
  return sources_->env().block(
      BlockId(std::ranges::upper_bound(cuts_, address) - cuts_.begin() - 1));
}

// Within one set a block reads mostly itself, where it lies. Version 1 has only plain rows.
bool Links::is_paged() const {
  return readers_ != sources_ && !dsl::began_in_version_1 && 0 < arity_ &&
         arity_ <= Pages::most_columns &&
         arity_ * readers_->env().block_shape().x <= PackedRows::most_paged_entries;
}

void Links::load(const std::function<Rows(const Block&)>& rows_of, Id arity) {
  plan_.invalidate();
  uses_.clear();
  arity_ = arity;
  for (const Block* block : readers_->env().owned()) pack(*block, rows_of(*block));
}

void Links::pack(const Block& block, const Rows& rows) {
  const std::vector<Id> words = is_paged() ? PackedRows::paged(rows, block_length(sources_->size()))
                                           : PackedRows::plain(rows);
  rows_->load(block, std::as_bytes(std::span(words)));
}

void Links::set(Id position, Id k, Id address) {
  plan_.invalidate();
  const Block& block = *readers_->env().find({position, 0, 0});
  const auto row = Id(position - block.box.lo.x);
  if (!block.is_valid() || PackedRows::set(rows_->edit(block).as<Id>(), row, k, address)) return;
  Rows changed = rows_in(rows_->save(block));
  changed[row][k] = address;
  pack(block, changed);
}

PackedRows Links::rows(const Block& block) const {
  return PackedRows(rows_->current(block).as<const Id>());
}

Rows Links::rows_in(ByteView saved) {
  std::vector<Id> words(saved.size() / sizeof(Id));
  std::memcpy(words.data(), saved.data(), saved.size());
  return unpack_rows(words);
}

void Links::make_entries(Store& store) const {
  for (const Block* block : readers_->env().owned())
    store.load(*block, Bytes(rows(*block).entry_count() * store.element_size()));
}

std::vector<Transfer> Links::memorise(const Block& block) {
  std::vector<Transfer> transfers;
  std::vector<Id> addresses;
  const Stretch home = reads_own_set() ? positions_of(block) : Stretch{};
  resolutions_[block.id] = resolve(rows(block).view(addresses), cuts_, home, runs_, transfers);
  return transfers;
}

void Links::make_room(Store& store) const {
  if (uses_room()) store.reserve(Box::run(0, room_));
}

bool Links::prepare(std::source_location /*site*/) {
  if (!replays() || plan_.is_current()) return false;
  resolutions_.assign(readers_->env().block_count(), {});
  Sum<Index> gathered;
  plan_.build(
      [&](const Block& block) {
        std::vector<Transfer> transfers = memorise(block);
        gathered.contribute(std::uint64_t(resolutions_[block.id].inside - block.box.volume()));
        return transfers;
      },
      [&](Step& step) { step.reduces(gathered); });
  // Enough for most blocks, unless that would be much.
  const Index own = readers_->env().block_shape().x;
  room_ =
      own + std::clamp(gathered.value() * 3 / 2 / readers_->env().block_count(), own / 8, own / 2);
  return true;
}

void Links::declare(Step& step, const Read& read) const {
  if (!replays()) return step.reads(read.store);
  if (read.is_first) make_room(read.store);
  step.reads(read.store, plan_);
}

void Links::gather(const Block& block, const Read& read, dsl::Port& port) const {
  if (!replays()) return search(block, read, port);
  Store& store = read.store;
  const Resolution& resolution = resolutions_[block.id];
  const Index count = resolution.inside + std::ssize(resolution.outside);
  const bool in_place = read.is_first && uses_room() && count <= room_;
  const Window window = in_place ? store.current(block) : buffer(read, count);
  if (reads_own_set() && !in_place)
    copy(store.current(block), window, block.box.shape(), store.element_size());
  // Outside runs, reads jump about in the block, and each first one of a line would wait for
  // memory.
  if (in_place && std::ssize(resolution.slots) > count)
    hpcweave::detail::prefetch(window.origin, count * window.stride.x);
  plan_.gather(block, store, window);
  Index slot = resolution.inside;
  for (const Id address : resolution.outside)
    read_outside(store, address, window.from({slot++, 0, 0}));
  port.in = window;
  port.table = &resolution;
}

std::optional<dsl::Gathering> Links::describe(const Block& block, const Read& read) const {
  if (!replays()) return std::nullopt;
  const Resolution& resolution = resolutions_[block.id];
  const std::size_t size = read.store.element_size();
  dsl::Gathering gathering{&plan_, resolution.inside + std::ssize(resolution.outside)};
  gathering.own = reads_own_set() ? block.box.volume() : 0;
  gathering.is_in_place = read.is_first && reads_own_set();
  gathering.last.resize(resolution.outside.size() * size);
  for (std::size_t i = 0; i < resolution.outside.size(); ++i)
    read_outside(read.store, resolution.outside[i], Window::dense(&gathering.last[i * size], size));
  return gathering;
}

std::vector<Id> Links::offsets(const Block& block) const {
  const Resolution& resolution = resolutions_[block.id];
  const RowStarts starts = rows(block).starts();
  std::vector<Id> words{resolution.inside};
  for (const Segment& segment : resolution.segments) {
    const Id* slots = resolution.slots.data() + segment.first_slot;
    const Id end = segment.is_run ? segment.begin + 1 : segment.end;
    for (Id shift = 0; shift <= segment.end - end; ++shift)
      for (const Id slot : std::span(slots, starts[end] - starts[segment.begin]))
        words.push_back(slot + shift);
  }
  return words;
}

// Without MMAT, every entry has a slot of its own and a search of its own.
void Links::search(const Block& block, const Read& read, dsl::Port& port) const {
  thread_local std::deque<Resolution> of_ports;
  if (of_ports.size() <= read.port) of_ports.resize(read.port + 1);
  Resolution& resolution = of_ports[read.port];
  std::vector<Id> addresses;
  const BlockRows own = rows(block).view(addresses);
  port.in = buffer(read, std::ssize(own.addresses));
  port.table = &resolution;

  resolution.segments = {{0, own.size, 0, false}};
  resolution.slots.clear();
  resolution.outside.clear();
  resolution.inside = 0;
  auto first_outside = Id(own.addresses.size());
  for (const Id address : own.addresses) {
    const Id slot =
        resolution.slots.emplace_back(address < 0 ? --first_outside : resolution.inside++);
    const Window to = port.in.from({slot, 0, 0});
    if (address < 0)
      read_outside(read.store, resolution.outside.emplace_back(address), to);
    else
      read.store.request(readers_->env().step(), block, {address, 0, 0}, to.origin);
  }
}

void read_outside(const Store& store, Id address, Window to) {
  if (const VirtualBlock* block = store.boundary().find({address, 0, 0}))
    block->function(Box::cell({address, 0, 0}), to);
}

void set_outside(Store& store, ByteView values) {
  // The addresses of outside values fall from -1.
  const std::size_t width = store.element_size();
  Bytes ascending;
  for (std::size_t end = values.size(); end > 0; end -= width)
    ByteWriter(ascending).raw(values.subspan(end - width, width));
  store.boundary().clear();
  if (!values.empty())
    store.boundary().add_static(Box::run(-Index(values.size() / width), 0), std::move(ascending));
}

} // namespace hpcweave::usgrid::detail
