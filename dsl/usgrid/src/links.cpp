#include <hpcweave/usgrid/detail/links.hpp>

#include <hpcweave/detail/cache.hpp>

#include <deque>

namespace hpcweave::usgrid::detail {
namespace {

void read_outside(const Store& store, Id address, Window to) {
  if (const VirtualBlock* block = store.boundary().find({address, 0, 0}))
    block->function(Box::cell({address, 0, 0}), to);
}

} // namespace

Links::Links(const std::string& name, std::shared_ptr<Elements> readers,
             std::shared_ptr<Elements> sources, std::vector<Id> cuts, Runs runs, Layout layout)
    : readers_(std::move(readers)), sources_(std::move(sources)), cuts_(std::move(cuts)),
      runs_(runs), layout_(layout), rows_(readers_->env(), name, sizeof(Id), Layout::ragged),
      plan_(readers_->env(), sources_->env()) {}

void Links::load(const std::function<Rows(const Block&)>& rows_of) {
  plan_.invalidate();
  uses_.clear();
  for (const Block* block : readers_->env().owned()) {
    const std::vector<Id> words = encode(rows_of(*block));
    rows_.load(*block, std::as_bytes(std::span(words)));
  }
}

void Links::set(Id position, Id k, Id address) {
  plan_.invalidate();
  const Block& block = *readers_->env().find({position, 0, 0});
  if (!block.is_valid()) return;
  Id* words = rows_.edit(block).as<Id>();
  const BlockRows own = view(words);
  words[own.addresses.data() - words + own.starts[Id(position - block.box.lo.x)] + k] = address;
}

BlockRows Links::rows(const Block& block) const {
  return view(rows_.current(block).as<const Id>());
}

std::vector<Id> Links::encode(const Rows& rows) {
  std::vector<Id> words{rows.size(), rows.is_uniform() ? rows.arity() : varying};
  for (Id row = 0; !rows.is_uniform() && row <= rows.size(); ++row)
    words.push_back(rows.start(row));
  words.insert(words.end(), rows.entries().begin(), rows.entries().end());
  return words;
}

Rows Links::decode(std::span<const Id> words) {
  std::vector<Id> starts{0}, entries;
  entries.reserve(words.size());
  for (const Id* next = words.data(); next != std::to_address(words.end());) {
    const BlockRows rows = view(next);
    for (Id row = 1; row <= rows.size; ++row)
      starts.push_back(Id(entries.size()) + rows.starts[row]);
    entries.insert(entries.end(), rows.addresses.begin(), rows.addresses.end());
    next = std::to_address(rows.addresses.end());
  }
  return {std::move(starts), std::move(entries)};
}

Rows Links::rows_in(ByteView saved) {
  std::vector<Id> words(saved.size() / sizeof(Id));
  std::memcpy(words.data(), saved.data(), saved.size());
  return decode(words);
}

std::vector<Transfer> Links::memorise(const Block& block) {
  std::vector<Transfer> transfers;
  const Stretch home = reads_own_set() ? positions_of(block) : Stretch{};
  resolutions_[block.id] = resolve(rows(block), cuts_, home, runs_, transfers);
  return transfers;
}

Index Links::room() const {
  const Index own = readers_->env().block_shape().x;
  return own + own / 8;
}

void Links::make_room(Store& store) const {
  if (uses_room()) store.reserve(Box::run(0, room()));
}

bool Links::prepare(std::source_location /*site*/) {
  if (!replays() || plan_.is_current()) return false;
  resolutions_.assign(readers_->env().block_count(), {});
  plan_.build([this](const Block& block) { return memorise(block); });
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
  const bool in_place = read.is_first && uses_room() && count <= room();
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
  const RowStarts starts = rows(block).starts;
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
  const BlockRows own = rows(block);
  port.in = buffer(read, std::ssize(own.addresses));
  port.table = &resolution;

  resolution.segments = {{0, own.size, 0, false}};
  resolution.slots.clear();
  resolution.inside = 0;
  auto first_outside = Id(own.addresses.size());
  for (const Id address : own.addresses) {
    const Id slot =
        resolution.slots.emplace_back(address < 0 ? --first_outside : resolution.inside++);
    const Window to = port.in.from({slot, 0, 0});
    if (address < 0)
      read_outside(read.store, address, to);
    else
      read.store.request(readers_->env().step(), block, {address, 0, 0}, to.origin);
  }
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
