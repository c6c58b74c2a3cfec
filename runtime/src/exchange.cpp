#include <hpcweave/detail/exchange.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave::detail {
namespace {

/// Finds or adds the message for `task` among the first `used`, keeping old buffers for reuse.
Bytes& message_for(int task, std::vector<Message>& messages, std::size_t& used) {
  for (std::size_t i = 0; i < used; ++i)
    if (messages[i].task == task) return messages[i].bytes;
  if (used == messages.size()) messages.emplace_back();
  messages[used].task = task;
  messages[used].bytes.clear();
  return messages[used++].bytes;
}

} // namespace

void Exchange::add(const Import& import) {
  for (const Import& other : imports_)
    if (other.routes == import.routes && other.store == import.store) return;
  imports_.push_back(import);
}

void Exchange::pack() {
  std::size_t sent = 0, received = 0, pointers = 0;
  for (Import& import : imports_) {
    for (const Routes::Link& link : import.routes->outgoing())
      Routes::pack(link, *import.store, message_for(link.task, outgoing_, sent));
    for (const Routes::Link& link : import.routes->incoming()) {
      Bytes& bytes = message_for(link.task, incoming_, received);
      bytes.resize(bytes.size() + link.elements * import.store->element_size());
    }
    import.first_pointer = pointers;
    pointers += import.routes->incoming().size();
  }
  outgoing_.resize(sent);
  incoming_.resize(received);
  pointers_.resize(pointers);
}

void Exchange::unpack() {
  for (Message& message : incoming_) {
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
