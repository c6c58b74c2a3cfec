#include <hpcweave/usgrid/detail/links.hpp>

#include <hpcweave/detail/cache.hpp>

#include <deque>

namespace hpcweave::usgrid::detail {
namespace {

// A block's rows are stored as their number, their arity or `varying`, their starts if they vary,
// and their addresses.
constexpr Id varying = -1, header_words = 2;

std::vector<Id> encode(const Rows& rows) {
  std::vector<Id> words{rows.size(), rows.is_uniform() ? rows.arity() : varying};
  for (Id row = 0; !rows.is_uniform() && row <= rows.size(); ++row)
    words.push_back(rows.start(row));
  words.insert(words.end(), rows.entries().begin(), rows.entries().end());
  return words;
}

BlockRows view(const Id* words) {
  const Id size = words[0], arity = words[1];
  const Id* body = words + header_words;
  if (arity != varying) return {size, {nullptr, arity}, {body, std::size_t(size) * arity}};
  return {size, {body, 0}, {body + size + 1, std::size_t(body[size])}};
}

struct Buffer {
  struct alignas(hpcweave::detail::cache_line) Line {
    std::array<std::byte, hpcweave::detail::cache_line> bytes;
  };
  std::vector<Line> lines;
  Resolution searched;

  Window window(std::size_t count, std::size_t element_size) {
    lines.resize(std::max(lines.size(), count * element_size / sizeof(Line) + 1));
    return Window::dense(lines.data(), element_size);
  }
};

/// Reused from block to block, so that it stays in the cache.
Buffer& own_buffer(std::size_t number) {
  thread_local std::deque<Buffer> buffers;
  if (buffers.size() <= number) buffers.resize(number + 1);
  return buffers[number];
}

void read_outside(const Store& store, Id address, Window to) {
  if (const VirtualBlock* block = store.boundary().find({address, 0, 0}))
    block->function(Box::cell({address, 0, 0}), to);
}

/// Without MMAT, every entry has a slot of its own and a search of its own.
Gathered search(Step& step, const Block& block, const BlockRows& rows, Store& store,
                Buffer& buffer) {
  const Window window = buffer.window(rows.addresses.size(), store.element_size());
  Resolution& resolution = buffer.searched;
  resolution.segments = {{0, rows.size, 0, false}};
  resolution.slots.clear();
  resolution.inside = 0;
  auto first_outside = Id(rows.addresses.size());
  for (const Id address : rows.addresses) {
    const Id slot =
        resolution.slots.emplace_back(address < 0 ? --first_outside : resolution.inside++);
    if (address < 0)
      read_outside(store, address, window.from({slot, 0, 0}));
    else
      store.request(step, block, {address, 0, 0}, window.at({slot, 0, 0}));
  }
  return {window.origin, &resolution};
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
  Id* words = rows_.current(block).as<Id>();
  const BlockRows own = view(words);
  words[own.addresses.data() - words + own.starts[Id(position - block.box.lo.x)] + k] = address;
}

BlockRows Links::rows(const Block& block) const {
  return view(rows_.current(block).as<const Id>());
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

bool Links::make_room(Store& store) const {
  if (!replays() || !reads_own_set()) return false;
  store.reserve(Box::run(0, room()));
  return true;
}

bool Links::declare(Step& step, Store& store) const {
  if (!replays()) {
    step.reads(store);
    return false;
  }
  const bool has_room = !step.gathers_from(store) && make_room(store);
  step.reads(store, plan_);
  return has_room;
}

Gathered Links::gather(const Block& block, Store& store, bool has_room, int buffer) const {
  if (!replays())
    return search(readers_->env().step(), block, rows(block), store, own_buffer(buffer));
  const Resolution& resolution = resolutions_[block.id];
  const Index count = resolution.inside + std::ssize(resolution.outside);
  const bool in_place = has_room && count <= room();
  const Window window =
      in_place ? store.current(block) : own_buffer(buffer).window(count, store.element_size());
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
  return {window.origin, &resolution};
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
