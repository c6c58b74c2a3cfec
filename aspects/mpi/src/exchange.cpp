#include "exchange.hpp"

#include <hpcweave/dsl/store_memory.hpp>

#include <utility>

namespace hpcweave::mpi {

using detail::Import;
using detail::Routes;

std::vector<Message> pack_requests(const std::vector<Routes::Link>& requests) {
  std::vector<Message> messages;
  for (const Routes::Link& link : requests) {
    ByteWriter writer(messages.emplace_back(Message{link.task, {}}).bytes);
    for (const Transfer& transfer : link.served) {
      writer.value(transfer.source);
      writer.value(transfer.from);
      writer.list(transfer.picks);
    }
  }
  return messages;
}

std::vector<Routes::Link> unpack_requests(const std::vector<Message>& messages) {
  std::vector<Routes::Link> requests;
  for (const Message& message : messages) {
    Routes::Link& link = requests.emplace_back();
    link.task = message.task;
    for (ByteReader reader(message.bytes); !reader.done();) {
      Transfer& transfer = link.served.emplace_back();
      transfer.source = reader.value<BlockId>();
      transfer.from = reader.value<Box>();
      transfer.picks = reader.list<std::uint32_t>();
      link.elements += transfer.size();
    }
  }
  return requests;
}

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

void Exchange::pack(detail::Imports& imports) {
  outgoing_.restart();
  incoming_.restart();
  std::size_t links = 0;
  for (const Import& import : imports.all()) {
    const std::size_t size = import.store->element_size();
    for (const Routes::Link& link : import.routes->outgoing())
      Routes::pack(link, *import.store, outgoing_.extend(link.task, link.elements * size));
    for (const Routes::Link& link : import.routes->incoming())
      incoming_.extend(link.task, link.elements * size);
    links += import.routes->incoming().size();
  }
  outgoing_.trim();
  incoming_.trim();
  pointers_.resize(links);
}

// Each message holds its links in the order of the imports, so cutting it again finds them.
void Exchange::unpack(detail::Imports& imports) {
  incoming_.rewind();
  std::byte** pointer = pointers_.data();
  for (Import& import : imports.all()) {
    std::byte** const first = pointer;
    for (const Routes::Link& link : import.routes->incoming())
      *pointer++ = incoming_.extend(link.task, link.elements * import.store->element_size());
    import.receive({first, pointer});
  }
}

} // namespace hpcweave::mpi
