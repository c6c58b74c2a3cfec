#include <hpcweave/detail/remote_pages.hpp>
#include <hpcweave/store.hpp>

namespace hpcweave {

Store::Store(Env& env, std::string name, ElementFormat format, Layout layout, Index page_size)
    : StoreMemory(env, std::move(name), format, layout, page_size), env_(env),
      remote_(std::make_unique<detail::RemotePages>(*this)) {
  env.stores_.push_back(this);
}

Store::~Store() { std::erase(env_.stores_, this); }

void Store::set_domain(const Box& domain) {
  StoreMemory::set_domain(domain);
  remote_->clear();
}

void Store::forget_remote_pages() {
  remote_->clear();
  touch();
}

PageState Store::page_state(const Block& block, Index page) const {
  if (!block.is_valid()) return {remote_->holds(block.id, page), false};
  return StoreMemory::page_state(block, page);
}

void Store::read_cell(Step& step, const Block& reader, Address address, void* value,
                      Reading reading) {
  struct Context {
    Store& store;
    Step& step;
    Reading reading;
  } context{*this, step, reading};
  const CellReader from_data = [](void* opaque, const Block& block, Address at, void* out) {
    const Context& of = *static_cast<Context*>(opaque);
    return of.store.read_data(of.step, block, at, out, of.reading);
  };
  lookup(address, &reader, value, from_data, &context);
}

/// False if the value is not to be had in this attempt.
bool Store::read_data(Step& step, const Block& block, Address address, void* value,
                      Reading reading) {
  if (!step.imports().fills(*remote_))
    throw Error("a kernel reads ", purpose(), " at ", address, " without declaring it");
  if (block.is_valid()) {
    copy_cell(block, address, value);
    return true;
  }
  const Index offset = elements(block).offset_of(address);
  if (const std::byte* arrived = remote_->find(block.id, offset)) {
    std::memcpy(value, arrived, element_size());
    return true;
  }
  const bool waits = reading != Reading::without_waiting && step.fetcher_ != nullptr;
  if (waits)
    remote_->fetch(block, offset, value, [&](Index page, std::span<std::byte> values) {
      step.fetcher_(*this, block, page, values);
    });
  if (!waits || reading == Reading::steady) {
    remote_->record_missing(block.id, offset);
    step.miss();
  }
  return waits;
}

} // namespace hpcweave
