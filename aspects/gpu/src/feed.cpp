#include "feed.hpp"

#include <hpcweave/dsl/cutouts.hpp>

#include <bit>
#include <deque>

namespace hpcweave::gpu {
namespace {

/// Where a patch lands in its window.
Box landing_of(const Patches::Patch& patch) {
  return Mapping{patch.to, patch.direction}(Box{{}, patch.box.shape()});
}

/// For each patch, how many launches must come before its own: at a corner, several change the same
/// values in turn.
std::vector<std::size_t> turns_of(std::span<const Patches::Patch> patches) {
  std::vector<std::size_t> turns(patches.size());
  for (std::size_t i = 0; i < patches.size(); ++i)
    for (std::size_t earlier = 0; earlier < i; ++earlier)
      if (!(landing_of(patches[i]) & landing_of(patches[earlier])).empty())
        turns[i] = std::max(turns[i], turns[earlier] + 1);
  return turns;
}

} // namespace

Feed::Feed(const dsl::Launcher& launcher, const dsl::Declaration& declared, std::size_t port,
           const std::vector<Box>& boxes)
    : range_(declared.range), access_(declared.accesses[port]), store_(*access_.store), port_(port),
      boxes_(boxes), is_ordered_(declared.is_ordered()) {
  if (const dsl::Cutouts* cutouts = dsl::Cutouts::of(access_)) {
    supply_ = {&cutouts->plan(), cutouts->patches()};
    describe_sides();
    return;
  }
  if (access_.pattern) describe_pattern(std::span(declared.accesses).first(port));
  if (!access_.field || access_.is_written()) return;
  supply_ = launcher.supply(port);
  if (supply_.reach & dsl::far_reach) throw Obstacle{"it reads further than 8 cells away"};
  if (supply_.reach == 0) supply_.held = Box::everything();
  if (access_.map && has_edges())
    throw Obstacle{"it reads another grid near a side that has no condition"};
  if (supply_.plan) describe_sides();
}

Feed::Feed(const dsl::Range& range, const dsl::Access& access, const std::vector<Box>& boxes,
           std::vector<dsl::Gathering> gatherings)
    : range_(range), access_(access), store_(*access.store), port_(0), boxes_(boxes),
      gatherings_(std::move(gatherings)) {
  for (const dsl::Gathering& gathering : gatherings_)
    if (gathering.length > 0) supply_.plan = gathering.plan;
}

void Feed::describe_pattern(std::span<const dsl::Access> earlier) {
  const auto is_gathered = [&](const dsl::Access& other) {
    return other.store == &store_ && other.pattern;
  };
  const dsl::Pattern::Read read{store_, port_, std::ranges::none_of(earlier, is_gathered)};
  gatherings_.resize(boxes_.size());
  for (std::size_t block = 0; block < boxes_.size(); ++block) {
    if (boxes_[block].empty()) continue;
    std::optional<dsl::Gathering> gathering =
        access_.pattern->describe(*range_.env->owned()[block], read);
    if (!gathering) throw Obstacle{"only the host can gather field '" + store_.name() + "'"};
    supply_.plan = gathering->plan;
    gatherings_[block] = std::move(*gathering);
  }
}

void Feed::describe_sides() {
  sides_.resize(store_.boundary().blocks().size());
  for (const Patches& patches : supply_.patches)
    for (const Patches::Patch& patch : patches.all()) {
      const auto* form =
          static_cast<const SideForm*>(access_.field->rule_of_block(patch.block).attached.get());
      if (!form || !form->call.code->ptx)
        throw Obstacle{"so does a boundary function of field '" + store_.name() + "'"};
      sides_[patch.block] = form->call;
    }
}

Feed::Scratch& Feed::scratch() const {
  static auto* const of_ports = new std::deque<Scratch>;
  if (of_ports->size() <= port_) of_ports->resize(port_ + 1);
  return (*of_ports)[port_];
}

void Feed::lay_out(const Window& rows) {
  stride_ = rows.stride;
  word_stride_ = rows.word_stride;
}

void Feed::bring() {
  values_ = &DeviceStore::of(store_);
  // Otherwise the Store may have other blocks than the range.
  if (std::ranges::none_of(gatherings_, &dsl::Gathering::is_in_place)) return;
  const Pointer origin = address_of(store_.window_in(as_origin(alignment)).origin) - alignment;
  std::vector<std::size_t> lengths;
  lengths.reserve(gatherings_.size());
  for (const dsl::Gathering& gathering : gatherings_)
    lengths.push_back(gathering.is_in_place ? origin + gathering.length * store_.element_size()
                                            : 0);
  values_->make_room(store_, lengths);
}

void Feed::place() {
  lay_out(store_.window_in(as_origin(alignment)));
  origins_.assign(boxes_.size(), 0);
  if (access_.map) {
    place_images();
  } else if (const dsl::Cutouts* cutouts = dsl::Cutouts::of(access_)) {
    place_boxes(cutouts->shape(), store_.element_size());
  } else if (!gatherings_.empty()) {
    place_arrays();
  } else {
    for (std::size_t block = 0; block < boxes_.size(); ++block)
      if (!boxes_[block].empty())
        origins_[block] = address_of(store_.window_in(as_origin(values_->current(block))).origin);
  }
  if (!supply_.plan) return;

  std::size_t end = 0;
  for (const detail::Routes::Link& link : supply_.plan->routes().incoming())
    links_.push_back(std::exchange(end, end + aligned(link.elements * store_.element_size())));
  const Pointer start = scratch().arrived.reserve(end, "a message");
  for (Pointer& link : links_) link += start;
}

// All have the shape of the largest, so that they share their strides.
void Feed::place_images() {
  Address shape;
  for (std::size_t block = 0; block < boxes_.size(); ++block)
    if (!boxes_[block].empty())
      shape = upper(shape, dsl::grown(image_of(block), supply_.reach).shape());
  place_boxes(shape, store_.format());
}

void Feed::place_boxes(Address shape, ElementFormat format) {
  lay_out(format.packed(nullptr, shape));
  const std::size_t size = aligned(stride_.z * shape.z);
  const Index ring = -dot(dsl::grown({}, supply_.reach).lo, stride_);
  const auto count = std::ranges::count(boxes_, false, &Box::empty);
  Pointer next = scratch().gathered.reserve(count * size, "the image of '" + store_.name() + "'");
  for (std::size_t block = 0; block < boxes_.size(); ++block)
    if (!boxes_[block].empty()) origins_[block] = std::exchange(next, next + size) + ring;
}

void Feed::place_arrays() {
  const auto size_of = [&](const dsl::Gathering& gathering) {
    return gathering.is_in_place ? 0 : aligned(gathering.length * store_.element_size());
  };
  std::size_t size = alignment;
  for (const dsl::Gathering& gathering : gatherings_) size += size_of(gathering);
  Pointer next = scratch().gathered.reserve(size, "what is gathered of '" + store_.name() + "'");
  for (std::size_t block = 0; block < boxes_.size(); ++block)
    if (const dsl::Gathering& gathering = gatherings_[block]; !boxes_[block].empty())
      origins_[block] =
          gathering.is_in_place
              ? address_of(store_.window_in(as_origin(values_->current(block))).origin)
              : std::exchange(next, next + size_of(gathering));
}

void Feed::open_for_writing(bool may_give_up, bool is_piecewise) {
  if (!access_.is_written()) return;
  if (store_.is_written_in_place() && (!may_give_up || access_.use == dsl::Use::scratch))
    return values_->write_in_place();
  // A later round gathers what this one writes.
  if (is_ordered_) {
    discard();
    for (std::size_t block = 0; block < boxes_.size(); ++block)
      if (!boxes_[block].empty()) values_->back_up(store_, block);
    return values_->write_in_place();
  }
  bool keeps_values = is_piecewise && access_.use == dsl::Use::modify;
  for (std::size_t block = 0; block < boxes_.size(); ++block) {
    const Box all = store_.elements(*range_.env->owned()[block]);
    keeps_values |=
        range_.count ? boxes_[block].empty() && !all.empty() : !boxes_[block].contains(all);
  }
  values_->stage(store_, keeps_values);
}

void Feed::discard() {
  // A Store that is only read may have other blocks than the range.
  if (!access_.is_written()) return;
  if (!is_ordered_) return values_->discard();
  for (std::size_t block = 0; block < boxes_.size(); ++block)
    if (!boxes_[block].empty()) values_->restore(block);
}

void Feed::note_writes(const Part& part, bool is_aside) const {
  if (!access_.is_written()) return;
  for (const std::size_t block : part) values_->note_write(block, is_aside);
}

PortShape Feed::shape() const {
  return {stride_, word_stride_, supply_.reach, supply_.held, &store_};
}

PortRecord Feed::record(std::size_t block) const {
  if (origins_[block] == 0 || access_.map || !gatherings_.empty()) return {origins_[block], 0};
  const Address first =
      range_.count ? Address{} : boxes_[block].lo - range_.env->owned()[block]->box.lo;
  const Pointer in = origins_[block] + dot(first, stride_);
  return {in, access_.is_written() ? in - values_->current(block) + values_->next(block) : 0};
}

void Feed::fill(const Part& part, const Channel& channel) {
  if (!supply_.plan) return;
  const detail::Routes& routes = supply_.plan->routes();
  if (std::ranges::any_of(part, [&](std::size_t block) { return routes.is_remote(block); }) &&
      !std::exchange(has_arrivals_, true))
    upload_arrivals();

  const Key where("fill", routes.edition(), values_->identity(), part, origins_, stride_);
  copy(part, where);
  if (std::ranges::any_of(gatherings_, [](const auto& it) { return !it.shifts.empty(); }))
    shift(part, where);
  if (std::ranges::any_of(sides_, &Call::code)) patch(part, where, channel);
}

void Feed::upload_arrivals() {
  const detail::Routes& routes = supply_.plan->routes();
  const auto arrived = range_.env->step().imports().arrived(routes, store_);
  for (std::size_t link = 0; link < links_.size(); ++link)
    device::upload(links_[link],
                   {arrived[link], routes.incoming()[link].elements * store_.element_size()});
}

void Feed::copy(const Part& part, const Key& where) {
  const std::size_t size = store_.element_size();
  Bytes lasts;
  if (!gatherings_.empty())
    for (const std::size_t block : part) ByteWriter(lasts).raw(gatherings_[block].last);
  Pointer last = table_of(lasts);

  Key key = where;
  key.add('c'), key.add(links_), key.add(last);
  Copies::run(key, store_.format(), [&](Copies& copies) {
    const detail::Routes& routes = supply_.plan->routes();
    for (const std::size_t block : part) {
      const Window window{as_origin(origins_[block]), stride_, word_stride_};
      const std::span<const Transfer> transfers = routes.transfers(block);
      for (std::size_t i = 0; i < transfers.size(); ++i) {
        const Window to = window.from(transfers[i].to, transfers[i].direction);
        if (store_.partition().block(transfers[i].source).is_valid()) {
          copies.add(transfers[i], store_, *values_, to);
        } else {
          const detail::Routes::Slot slot = routes.slot(block, i);
          copies.add(transfers[i], links_[slot.link] + slot.offset * size, to);
        }
      }
      if (gatherings_.empty()) continue;
      const dsl::Gathering& gathering = gatherings_[block];
      if (gathering.own > 0 && !gathering.is_in_place)
        copies.add(store_.window_in(as_origin(values_->current(block))), window,
                   {gathering.own, 1, 1});
      const auto count = Index(gathering.last.size() / size);
      copies.add(Window::dense(as_origin(std::exchange(last, last + count * size)), size),
                 window.from({gathering.length - count, 0, 0}), {count, 1, 1});
    }
  });
}

// Shifts of the same run take turns, each with a section and a launch.
void Feed::shift(const Part& part, Key key) const {
  key.add('s');
  for (const std::size_t block : part)
    for (const dsl::Gathering::Shift& shift : gatherings_[block].shifts)
      key.add(std::bit_cast<std::array<std::uint64_t, 3>>(shift.by));
  const std::span<const Section> turns = table(key, [&] {
    std::vector<Bytes> lists;
    for (const std::size_t block : part) {
      const std::span<const dsl::Gathering::Shift> shifts = gatherings_[block].shifts;
      for (std::size_t i = 0, turn = 0; i < shifts.size(); ++i) {
        const dsl::Gathering::Shift& shift = shifts[i];
        turn = i > 0 && shifts[i - 1].first == shift.first ? turn + 1 : 0;
        lists.resize(std::max(lists.size(), turn + 1));
        for_each_share({shift.count, 1, 1}, [&](const Box& run) {
          const Pointer first = origins_[block] + (shift.first + run.lo.x) * stride_.x;
          ByteWriter(lists[turn]).value(ShiftRun{first, run.volume(), shift.by});
        });
      }
    }
    return lists;
  });
  for (const Section& runs : turns) {
    const ShiftJob job{runs.address, runs.count<ShiftRun>(), stride_.x / Index{sizeof(double)}};
    start_service(*services.shift, &job, job.run_count);
  }
}

// There is a section, and a launch, for each turn and side.
void Feed::patch(const Part& part, Key key, const Channel& channel) const {
  key.add('p');
  const std::span<const Section> sections = table(key, [&] {
    std::vector<Bytes> lists;
    for (const std::size_t block : part) {
      const std::span<const Patches::Patch> patches = supply_.patches[block].all();
      const std::vector<std::size_t> turns = turns_of(patches);
      for (std::size_t i = 0; i < patches.size(); ++i) {
        const Patches::Patch& patch = patches[i];
        const std::size_t list = turns[i] * sides_.size() + patch.block;
        lists.resize(std::max(lists.size(), list + 1));
        const Window to = Window{as_origin(origins_[block]), stride_, word_stride_}.from(
            patch.to, patch.direction);
        for_each_share(patch.box.shape(), [&](const Box& share) {
          ByteWriter(lists[list])
              .value(SidePatch{address_of(to.at(share.lo)), to.stride, to.word_stride,
                               share.shifted(patch.box.lo)});
        });
      }
    }
    return lists;
  });
  for (std::size_t list = 0; list < sections.size(); ++list) {
    const SideJob job{sections[list].address, sections[list].count<SidePatch>(),
                      access_.field->lattice().time};
    if (job.patch_count > 0)
      start(sides_[list % sides_.size()], &job, blocks_for(job.patch_count), channel);
  }
}

} // namespace hpcweave::gpu
