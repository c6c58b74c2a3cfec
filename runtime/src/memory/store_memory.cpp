#include <hpcweave/detail/floating_point.hpp>
#include <hpcweave/dsl/store_memory.hpp>
#include <hpcweave/layer/mirror.hpp>
#include <hpcweave/settings.hpp>

#include <atomic>
#include <limits>
#include <mutex>
#include <numeric>
#include <ranges>
#include <utility>

namespace hpcweave::detail {
namespace {

/// The buffers that this thread last replaced, which are still in its cache.
thread_local std::vector<Chunk> spares;

/// Stands for the number of a block's pages, which is slow to find.
constexpr Index all_pages = std::numeric_limits<Index>::max();

Index round_up(Index size, Index unit) { return (size + unit - 1) / unit * unit; }

Index most_in_cache(std::size_t element_size, int tasks) {
  const OwnArithmetic own;
  static const double bytes = number_setting("HPCWEAVE_CACHE_MIB").value_or(3) * 0x1p20;
  return Index(std::min(bytes * tasks / double(element_size), 0x1p62));
}

/// Calls `visit(address, length)` for the rows, or parts of rows, of elements [first, end).
template <class Visit> void for_each_run(Address shape, Index first, Index end, Visit visit) {
  const Box local{{}, shape};
  for (end = std::min(end, local.volume()); first < end;) {
    const Address start = local.address_at(first);
    const Index length = std::min(shape.x - start.x, end - first);
    visit(start, length);
    first += length;
  }
}

} // namespace

StoreMemory::StoreMemory(const Partition& partition, std::string name, ElementFormat format,
                         Layout layout, Index page_size)
    : partition_(partition), name_(std::move(name)), purpose_("field '" + name_ + "'"),
      format_(format), layout_(layout), page_size_(page_size),
      most_in_cache_(most_in_cache(format.size, partition.task().count)), domain_(partition.box()) {
  if (format.size < 1 || page_size < 1)
    throw Error(purpose_, " needs elements and pages of size 1 or more");
  const Address shape = partition.block_shape();
  if (layout == Layout::dense && double(shape.x) * double(shape.y) * double(shape.z) >
                                     std::numeric_limits<std::int32_t>::max())
    throw Error("blocks of ", shape.x, " x ", shape.y, " x ", shape.z,
                " elements are over the limit of 2^31 - 1");
  set_span({{}, layout == Layout::dense ? shape : ones});
  if (layout == Layout::dense)
    require_memory(double(buffer_bytes_) * double(partition.owned().size()), purpose_);
  follow_owners();
  touch();
}

StoreMemory::~StoreMemory() = default;

void StoreMemory::touch() {
  static std::uint64_t last_version = 0;
  version_ = ++last_version;
}

void StoreMemory::set_domain(const Box& domain) {
  if (domain.lo != partition_.box().lo || !partition_.box().contains(domain))
    throw Error("the domain of ", purpose_, " must start where its Env does, and lie within it");
  domain_ = domain;
  touch();
}

Box StoreMemory::elements(const Block& block) const {
  if (layout_ == Layout::ragged) return Box::run(0, buffers(block).size);
  const Box part = block.box & domain_;
  return part.empty() ? Box{block.box.lo, block.box.lo} : part;
}

// Each row's first element starts a cache line. The ring left of it shares a line with the end of
// the row before, which halves the padding.
void StoreMemory::set_span(const Box& span) {
  span_ = span;
  const auto word = Index(format_.word);
  const Address shape = span.shape();
  Index pitch = row_pitch(shape.x, word);
  // The words of an element would otherwise compete for the same few sets of the cache.
  if (format_.is_split() && pitch % (4 * cache_line) == 0) pitch += cache_line;
  const Window rows = format_.window(nullptr, pitch, shape.y);
  stride_ = rows.stride;
  word_stride_ = rows.word_stride;
  origin_ = round_up(-dot(span.lo, stride_), std::lcm(cache_line, word));
  buffer_bytes_ = origin_ + dot(span.lo, stride_) + stride_.z * shape.z;
}

void StoreMemory::reserve(const Box& span) {
  if (span_.contains(span)) return;
  if (layout_ == Layout::ragged) throw Error("ragged ", purpose_, " has no ring to reserve");
  const Index old_origin = origin_;
  const Window old_rows{nullptr, stride_, word_stride_};
  set_span({lower(span_.lo, span.lo), upper(span_.hi, span.hi)});
  for (Buffers& each : buffers_) each.next = {};
  for (const Block* block : partition_.owned()) {
    Chunk wider = allocate(buffer_bytes_, Contents::zeros, purpose_);
    Chunk& old = buffers(*block).current;
    if (buffers(*block).written)
      copy({old.data() + old_origin, old_rows.stride, old_rows.word_stride}, window(wider),
           elements(*block).shape(), format_.size);
    old = std::move(wider);
  }
  if (mirror_) mirror_->reshape(*this, old_origin, old_rows);
  touch();
}

void StoreMemory::swap_values(StoreMemory& other) {
  if (&other.partition_ != &partition_ || other.domain_ != domain_ || other.format_ != format_ ||
      other.layout_ != layout_)
    throw Error("cannot swap ", purpose_, " and ", other.purpose_, ", whose shapes differ");
  std::swap(buffers_, other.buffers_);
  std::swap(mirror_, other.mirror_);
  std::swap(span_, other.span_);
  std::swap(stride_, other.stride_);
  std::swap(word_stride_, other.word_stride_);
  std::swap(origin_, other.origin_);
  std::swap(buffer_bytes_, other.buffer_bytes_);
  touch();
  other.touch();
}

void StoreMemory::follow_owners() {
  set_mirror(nullptr);
  std::vector<Buffers> before =
      std::exchange(buffers_, std::vector<Buffers>(partition_.owned().size()));
  const BlockId first_before =
      std::exchange(first_owned_, partition_.firsts()[partition_.task().id]);
  for (BlockId id = first_before; id < first_before + BlockId(before.size()); ++id)
    if (partition_.block(id).is_valid())
      buffers(partition_.block(id)) = std::move(before[id - first_before]);
  before.clear();
  for (Buffers& each : buffers_)
    if (!each.current) each.current = allocate(buffer_bytes_, Contents::zeros, purpose_);
}

Window StoreMemory::current(const Block& block) const {
  if (!block.is_valid())
    throw Error("block ", block.id, " of ", purpose_, " is on another task; gather it with a Plan");
  if (writing_ == Writing::in_place) check_own(block, "reads");
  if (mirror_) bring_home(block.id - first_owned_);
  return window(buffers(block).current);
}

Window StoreMemory::edit(const Block& block) {
  const Window values = current(block);
  will_write(block);
  return values;
}

void StoreMemory::set_mirror(std::unique_ptr<Mirror> mirror) const {
  for (std::size_t index = 0; mirror_ && index < buffers_.size(); ++index) bring_home(index);
  mirror_ = std::move(mirror);
}

std::span<std::byte> StoreMemory::host_buffer(std::size_t index) const {
  const Buffers& own = buffers_[index];
  return {own.current.data(), layout_ == Layout::dense ? buffer_bytes_ : own.size * format_.size};
}

void StoreMemory::bring_home(std::size_t index) const {
  if (mirror_->bring_home(index, host_buffer(index)))
    std::atomic_ref(buffers_[index].written).store(true, std::memory_order_relaxed);
}

void StoreMemory::will_write(const Block& block) {
  if (mirror_) {
    bring_home(block.id - first_owned_);
    mirror_->outdate(block.id - first_owned_);
  }
  std::atomic_ref(buffers(block).written).store(true, std::memory_order_relaxed);
}

void StoreMemory::check_writable(const Block& block) const {
  if (writing_ == Writing::no) throw Error("a kernel writes ", purpose_, " without declaring it");
  if (writing_ != Writing::shared) check_own(block, "writes");
}

void StoreMemory::check_unstaged(const Block& block) const {
  if (buffers(block).end_dirty > 0)
    throw Error("a kernel asks twice where to write ", purpose_, " in block ", block.id);
}

void StoreMemory::check_own(const Block& block, const char* use) const {
  const Block* own = block_in_hand;
  if (own == nullptr || own->id == block.id) return;
  throw error_at(writer_, "the kernel of block ", own->id, " ", use, " block ", block.id, " of ",
                 purpose_,
                 ", which another thread may be writing; let each block gather with a Plan");
}

Index StoreMemory::page_count(const Block& block) const {
  return (elements(block).volume() + page_size_ - 1) / page_size_;
}

Window StoreMemory::stage(const Block& block, Index first_page, Index end_page) {
  Buffers& own = buffers(block);
  const std::size_t bytes = layout_ == Layout::dense ? buffer_bytes_ : own.current.size();
  if (writing_ == Writing::rolling) {
    const auto spare = std::ranges::find(spares, own.current.size(), &Chunk::size);
    if (spare != spares.end()) {
      own.next = std::move(*spare);
      spares.erase(spare);
    }
  }
  if (own.next.size() < bytes) own.next = allocate(bytes, Contents::any, purpose_);
  own.next_size = own.size;
  own.staged_part = {};
  own.first_dirty = first_page;
  own.end_dirty = end_page;
  return window(own.next);
}

// A small part is copied back when it is committed. For a large one the rest is copied now, so that
// the buffers can swap.
Window StoreMemory::overwrite(const Block& block, const Box& part) {
  check_writable(block);
  will_write(block);
  const Box all = elements(block), changed = all & part;
  if (is_in_place()) keep_old_values(block, changed);
  if (is_in_place() || changed.empty()) return current(block);
  if (changed == all) return stage(block, 0, all_pages);
  check_unstaged(block);

  const Window next = stage(block, all.offset_of(changed.lo) / page_size_,
                            all.offset_of(changed.hi - ones) / page_size_ + 1);
  const Address to_local = Address{} - all.lo;
  if (2 * changed.volume() <= all.volume())
    buffers(block).staged_part = changed.shifted(to_local);
  else
    for (const Box& rest : all.without(changed))
      copy_part(current(block), next, rest.shifted(to_local));
  return next;
}

Window StoreMemory::modify(const Block& block, const Box& part) {
  check_writable(block);
  const Box all = elements(block), changed = all & part;
  if (is_in_place() || changed.empty()) return overwrite(block, part);
  check_unstaged(block);
  const Window next = overwrite(block, part);
  copy_part(current(block), next, changed.shifted(Address{} - all.lo));
  return next;
}

Window StoreMemory::resize(const Block& block, Index size) {
  check_writable(block);
  if (layout_ != Layout::ragged) throw Error(purpose_, " is not ragged, so it cannot be resized");
  will_write(block);
  Buffers& own = buffers(block);
  // Some room to grow spares most later steps an allocation.
  const std::size_t bytes = size * format_.size;
  if (!own.next || own.next.size() < bytes)
    own.next = allocate(bytes + bytes / 8, Contents::any, purpose_);
  own.next_size = size;
  own.staged_part = {};
  own.first_dirty = 0;
  own.end_dirty = all_pages;
  return window(own.next);
}

void StoreMemory::copy_part(Window from, Window to, const Box& part) const {
  copy(from.from(part.lo), to.from(part.lo), part.shape(), format_.size);
}

void StoreMemory::commit(const Block& block) {
  Buffers& own = buffers(block);
  if (own.end_dirty == 0) return;
  if (writing_ == Writing::rolling) keep_old_values(block, elements(block));
  if (own.staged_part.empty()) {
    std::swap(own.current, own.next);
    own.size = own.next_size;
  } else {
    copy_part(window(own.next), window(own.current), own.staged_part);
  }
  discard(block);
}

void StoreMemory::discard(const Block& block) {
  Buffers& own = buffers(block);
  own.first_dirty = own.end_dirty = 0;
  if (writing_ != Writing::rolling || !own.next) return;
  constexpr std::size_t most_spares = 16;
  if (spares.size() == most_spares) spares.erase(spares.begin());
  spares.push_back(std::move(own.next));
}

void StoreMemory::commit() {
  forget_old_values();
  for (const Block* block : partition_.owned()) commit(*block);
  if (mirror_) mirror_->commit();
  discard();
  touch();
}

// A field that is read around keeps its second buffers, which stay near the thread that uses them.
// Any other shares them with all fields, through the pool.
void StoreMemory::discard() {
  for (Buffers& own : buffers_) {
    own.first_dirty = own.end_dirty = 0;
    if (writing_ == Writing::staged) own.next = {};
  }
  if (mirror_) mirror_->discard();
  if (writing_ == Writing::rolling) touch();
  writing_ = Writing::no;
}

void StoreMemory::keep_old_values(const Block& block, const Box& part) {
  if (!keeps_old_values_ || (part.empty() && layout_ == Layout::dense)) return;
  const Box all = elements(block);
  const Box box = (layout_ == Layout::dense ? part : all).shifted(Address{} - all.lo);
  Chunk values = allocate(box.volume() * format_.size, Contents::any, purpose_);
  copy(current(block).from(box.lo), Window::dense(values.data(), format_.size, box.shape()),
       box.shape(), format_.size);
  static std::mutex mutex;
  std::unique_lock lock(mutex, std::defer_lock);
  if (writing_ == Writing::shared) lock.lock();
  buffers(block).old.push_back({box, std::move(values)});
}

void StoreMemory::forget_old_values() {
  if (!std::exchange(keeps_old_values_, false)) return;
  for (Buffers& own : buffers_) own.old.clear();
}

bool StoreMemory::undo() {
  const bool is_whole = keeps_old_values_ || (!is_in_place() && writing_ != Writing::rolling);
  for (const Block* block : partition_.owned())
    for (const auto& [box, values] : std::views::reverse(buffers(*block).old)) {
      if (layout_ == Layout::ragged)
        load(*block, {values.data(), box.volume() * format_.size});
      else
        copy(Window::dense(values.data(), format_.size, box.shape()), edit(*block).from(box.lo),
             box.shape(), format_.size);
    }
  forget_old_values();
  discard();
  return is_whole;
}

PageState StoreMemory::page_state(const Block& block, Index page) const {
  const Buffers& own = buffers(block);
  const bool exists = page < page_count(block);
  return {exists, exists && own.first_dirty <= page && page < own.end_dirty};
}

void StoreMemory::save_page(const Block& block, Index page, std::byte* values) const {
  const Window from = current(block);
  for_each_run(elements(block).shape(), page * page_size_, (page + 1) * page_size_,
               [&](Address at, Index length) {
                 copy(from.from(at), Window::dense(values, format_.size), {length, 1, 1},
                      format_.size);
                 values += length * format_.size;
               });
}

Bytes StoreMemory::save(const Block& block, Bytes values) const {
  const Box box = elements(block);
  values.resize(box.volume() * format_.size);
  copy(current(block), Window::dense(values.data(), format_.size, box.shape()), box.shape(),
       format_.size);
  return values;
}

void StoreMemory::load(const Block& block, ByteView values) {
  will_write(block);
  Buffers& own = buffers(block);
  if (layout_ == Layout::ragged) {
    own.current = allocate(values.size(), Contents::any, purpose_);
    own.size = Index(values.size() / format_.size);
  }
  const Box box = elements(block);
  if (values.size() != box.volume() * format_.size)
    throw Error("block ", block.id, " of ", purpose_, " holds ", box.volume() * format_.size,
                " bytes, not ", values.size());
  copy(Window::dense(const_cast<std::byte*>(values.data()), format_.size, box.shape()),
       current(block), box.shape(), format_.size);
}

} // namespace hpcweave::detail
