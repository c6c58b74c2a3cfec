#include "containers.hpp"

#include "arrays.hpp"

namespace hpcweave::weaving {
namespace {

// The links that start each node. The element follows them.
struct ChainLinks {
  Address next;
};
struct RingLinks {
  Address next, previous;
};
struct TreeLinks {
  int colour;
  Address parent, left, right;
};

struct DequePosition {
  Address element, chunk_begin, chunk_end, chunk_entry;
};

/// `node` must not be the last.
Address next_in_tree(Address node) {
  if (Address next = load<TreeLinks>(node).right) {
    while (load<TreeLinks>(next).left) next = load<TreeLinks>(next).left;
    return next;
  }
  Address parent = load<TreeLinks>(node).parent;
  while (load<TreeLinks>(parent).right == node) {
    node = parent;
    parent = load<TreeLinks>(node).parent;
  }
  return parent;
}

} // namespace

std::size_t size_of_links(const Selection& container) {
  const Shape shape = container.shape;
  const bool is_tree = shape == Shape::tree || (shape == Shape::node && container.detail != 0);
  const std::size_t links = is_tree                ? sizeof(TreeLinks)
                            : shape == Shape::ring ? sizeof(RingLinks)
                                                   : sizeof(ChainLinks);
  const std::size_t alignment = container.element().alignment;
  return (links + alignment - 1) / alignment * alignment;
}

std::vector<Address> linked_elements(const Selection& container, Address object) {
  const std::size_t links = size_of_links(container);
  const Selection& element = container.element();
  const Address head = object + container.members.front().offset;
  const Address second = object + container.members.back().offset;
  std::vector<Address> found;
  if (container.shape == Shape::deque) {
    auto at = load<DequePosition>(head);
    const std::ptrdiff_t chunk = at.chunk_end - at.chunk_begin;
    while (at.element != load<DequePosition>(second).element) {
      found.push_back(at.element);
      at.element += element.size;
      if (at.element != at.chunk_end) continue;
      at.chunk_entry += sizeof(Address);
      at.element = load(at.chunk_entry);
      at.chunk_end = at.element + chunk;
    }
  } else if (container.shape == Shape::ring) {
    for (Address node = load(head); node != head; node = load(node)) found.push_back(node + links);
  } else if (container.shape == Shape::chain) {
    for (Address node = load(head); node; node = load(node)) found.push_back(node + links);
  } else {
    const std::size_t count = load<std::size_t>(second);
    for (Address node = nullptr; found.size() < count;) {
      node = node ? next_in_tree(node) : load<TreeLinks>(head).left;
      found.push_back(node + links);
    }
  }
  return found;
}

Address element_at(const Selection& iterator, Address node) {
  if (!node || !is_mapped(node, sizeof(TreeLinks))) return nullptr;
  if (iterator.detail == 0) return node + size_of_links(iterator);
  // The header is red, and is the parent of its parent, the root.
  const TreeLinks links = load<TreeLinks>(node);
  const bool is_header = !is_mapped(links.parent, sizeof links) ||
                         (links.colour == 0 && load<TreeLinks>(links.parent).parent == node);
  return is_header ? nullptr : node + size_of_links(iterator);
}

FunctionTarget content_of(const Selection& any, Address object) {
  enum Request { get_object, get_type };
  const auto manager = load<void (*)(Request, Address any, const void** answer)>(
      object + any.members.front().offset);
  if (!manager) return {};
  const void *type = nullptr, *content = nullptr;
  manager(get_type, object, &type);
  manager(get_object, object, &content);
  return {static_cast<const std::type_info*>(type), static_cast<Address>(content)};
}

FunctionTarget target_of(const Selection& function, Address object) {
  enum Request { get_type, get_object };
  using Manager = bool (*)(void* answer, const void* storage, Request);
  const auto manager = load<Manager>(object + function.members.back().offset);
  if (!manager) return {};
  const auto ask = [&](Request request) {
    const void* answer[2] = {};
    manager(static_cast<void*>(answer), object + function.members.front().offset, request);
    return answer[0];
  };
  return {static_cast<const std::type_info*>(ask(get_type)), static_cast<Address>(ask(get_object))};
}

} // namespace hpcweave::weaving
