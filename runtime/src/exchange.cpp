#include <hpcweave/detail/exchange.hpp>
#include <hpcweave/store.hpp>

#include <utility>

namespace hpcweave::detail {

std::byte* Exchange::Messages::extend(int task, std::size_t size) {
  const std::size_t index = std::ranges::find(used(), task, &Message::task) - used().begin();
  if (index == lengths_.size()) lengths_.push_back(0);
  if (index == messages_.size()) messages_.emplace_back();
  Message& message = messages_[index];
  message.task = task;
  const std::size_t start = std::exchange(lengths_[index], lengths_[index] + size);
  if (message.bytes.size() < start + size) message.bytes.resize(start + size);
  return message.bytes.data() + start;
}

void Exchange::Messages::trim() {
  for (std::size_t i = 0; i < lengths_.size(); ++i) messages_[i].bytes.resize(lengths_[i]);
}

void Exchange::add(const Import& import) {
  for (const Import& other : imports_)
    if (other.routes == import.routes && other.store == import.store) return;
  imports_.push_back(import);
}

void Exchange::pack() {
  outgoing_.restart();
  incoming_.restart();
  std::size_t pointers = 0;
  for (Import& import : imports_) {
    const std::size_t size = import.store->element_size();
    for (const Routes::Link& link : import.routes->outgoing())
      Routes::pack(link, *import.store, outgoing_.extend(link.task, link.elements * size));
    for (const Routes::Link& link : import.routes->incoming())
      incoming_.extend(link.task, link.elements * size);
    import.first_pointer = pointers;
    pointers += import.routes->incoming().size();
  }
  outgoing_.trim();
  incoming_.trim();
  pointers_.resize(pointers);
}

void Exchange::unpack() {
  for (Message& message : incoming()) {
    std::byte* next = message.bytes.data();
    for (const Import& import : imports_) {
      const auto& links = import.routes->incoming();
      const auto link = std::ranges::find(links, message.task, &Routes::Link::task);
      if (link == links.end()) continue;
      pointers_[import.first_pointer + (link - links.begin())] = next;
      next += link->elements * import.store->element_size();
    }
  }
  for (const Import& import : imports_)
    if (import.fills_pages && !import.routes->incoming().empty())
      import.routes->gather(0, *import.store, arrived(*import.routes, *import.store),
                            import.store->remote_.values());
}

bool Exchange::waits(const Env& env, const Block& block) const {
  return std::ranges::any_of(imports_, [&](const Import& import) {
    return import.fills_pages ? !import.routes->incoming().empty()
                              : import.routes->is_remote(block.id - env.owned().front()->id);
  });
}

std::span<std::byte* const> Exchange::arrived(const Routes& routes, const Store& store) const {
  for (const Import& import : imports_)
    if (import.routes == &routes && import.store == &store)
      return {pointers_.data() + import.first_pointer, routes.incoming().size()};
  throw Error("a kernel gathers '", store.name(), "' through a plan that its step does not read");
}

} // namespace hpcweave::detail
