#include "copies.hpp"

#include "calls.hpp"

namespace hpcweave::gpu {

void Copies::run(const Key& key, ElementFormat format, const std::function<void(Copies&)>& list) {
  const std::span<const Section> sections = table(key, [&] {
    Copies copies(format);
    list(copies);
    return std::vector<Bytes>{bytes_of(copies.boxes_), bytes_of(copies.picks_)};
  });
  const CopyJob job{sections[0].address, sections[1].address, sections[0].count<BoxCopy>(),
                    sections[1].count<Pick>(), std::int64_t(format.word)};
  start_service(*services.copy, &job, job.box_count + (job.pick_count + warp_size - 1) / warp_size);
}

void Copies::add(Window from, Window to, Address shape) {
  for (Index word = 0; word < format_.words(); ++word)
    for_each_share(shape, [&](const Box& part) {
      boxes_.push_back({address_of(from.word(word, format_.word).at(part.lo)),
                        address_of(to.word(word, format_.word).at(part.lo)), from.stride, to.stride,
                        part.shape()});
    });
}

void Copies::add(const Transfer& transfer, const StoreMemory& store, const DeviceStore& values,
                 Window to) {
  const Block& source = store.partition().block(transfer.source);
  const Box local = source_elements(transfer, store);
  const Window from =
      store.window_in(as_origin(values.current(store.partition().index_of(source))));
  if (transfer.picks.empty()) add(from.from(transfer.from.lo), to, transfer.from.shape());
  for (std::size_t i = 0; i < transfer.picks.size(); ++i)
    add_pick(from.from(local.address_at(transfer.picks[i])), transfer, i, to);
}

void Copies::add(const Transfer& transfer, Pointer packed, Window to) {
  const Address shape = transfer.from.shape();
  if (transfer.picks.empty()) add(Window::dense(as_origin(packed), format_.size, shape), to, shape);
  for (std::size_t i = 0; i < transfer.picks.size(); ++i)
    add_pick(Window::dense(as_origin(packed + i * format_.size), format_.size), transfer, i, to);
}

void Copies::add_pick(Window from, const Transfer& transfer, std::size_t pick, Window to) {
  const Index place = transfer.places.empty() ? Index(pick) : transfer.places[pick];
  for (Index word = 0; word < format_.words(); ++word)
    picks_.push_back({address_of(from.word(word, format_.word).origin),
                      address_of(to.word(word, format_.word).at({place, 0, 0}))});
}

} // namespace hpcweave::gpu
