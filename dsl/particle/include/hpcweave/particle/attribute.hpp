/// A value that every particle carries with it.
#pragma once

#include <hpcweave/detail/element.hpp>
#include <hpcweave/particle/detail/kernels.hpp>

namespace hpcweave::particle {

/// `T` is a number, a Vec, or any other trivially copyable type.
template <class T> class Attribute {
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T> &&
                    !std::is_array_v<T> && alignof(T) <= alignof(std::max_align_t),
                "an attribute must be plain data, such as a number, a Vec3, a std::array or a "
                "struct of those");
  using Site = std::source_location;

public:
  /// Particles that are there, or are added without a value, get `initial`, as do wall particles.
  template <int D>
  Attribute(Particles<D>& particles, std::string name, T initial = {}, Site site = Site::current())
      : engine_(particles.engine_), own_(std::make_unique<detail::Column>(
                                        engine_->storage, std::move(name), sizeof(T), &initial)),
        column_(*own_) {
    detail::receive(site, initial);
    column_.store.holds<T>();
    engine_->initialise(column_, site);
  }

  const std::string& name() const { return column_.store.name(); }

  /// Sets every particle's value to `value`, or to `value(Id)`. Wall particles keep theirs.
  template <class Value = T> void fill(const Value& value, Site site = Site::current()) {
    const auto assign = [&value](Id id, T& out) {
      out = hpcweave::detail::value_for<T>(value, id);
    };
    detail::Everyone(*engine_, site).run(assign, ids(), written<false>());
  }

  /// One particle's value, on every task. It searches all particles, so it suits probes, not loops.
  T at(Id id, Site site = Site::current()) const {
    const detail::Storage& storage = engine_->storage;
    detail::receive(site, id);
    Collect<T> found;
    engine_->env.begin(site).reduces(found);
    engine_->env.run([&](const Block& block) {
      const Id* ids = storage.id.store.current(block).as<Id>();
      for (detail::Slot slot = 0, count = storage.count(block); slot < count; ++slot)
        if (ids[slot] == id) found.add(block, column_.store.current(block).template as<T>()[slot]);
    });
    const std::vector<T> values = found.value();
    if (values.empty()) refuse(id, site);
    return values.front();
  }
  /// The reverse, at the same cost.
  void set(Id id, const T& value, Site site = Site::current()) {
    Sum<Index> found;
    const auto assign = [id, &value](Id own, T& out, auto found) {
      if (own != id) return;
      out = value;
      found += 1;
    };
    detail::Everyone(*engine_, site)
        .run(assign, ids(), written<false>(), detail::Reduce(*engine_, found));
    if (found.value() == 0) refuse(id, site);
  }

  /// All particles' values in the order of their ids. Every task holds them all.
  std::vector<T> values(Site site = Site::current()) const {
    const detail::Storage& storage = engine_->storage;
    Collect<Id> ids;
    Collect<T> values;
    Step& step = engine_->env.begin(site);
    step.reduces(ids);
    step.reduces(values);
    engine_->env.run([&](const Block& block) {
      ids.add(block, {storage.id.store.current(block).as<Id>(), storage.count(block)});
      values.add(block, {column_.store.current(block).template as<T>(), storage.count(block)});
    });
    const std::vector<T> unsorted = values.value();
    std::vector<T> sorted;
    sorted.reserve(unsorted.size());
    for (const std::size_t i : detail::order_by_id(ids.value())) sorted.push_back(unsorted[i]);
    return sorted;
  }

  // For hpcweave's own use.

  detail::Column& column() const { return column_; }
  template <bool FromZero> detail::Write<T, FromZero> written() { return {*engine_, column_}; }

private:
  template <int D> friend class Particles;

  Attribute(std::shared_ptr<detail::Engine> engine, detail::Column& column)
      : engine_(std::move(engine)), column_(column) {}

  detail::Read<Id> ids() const { return detail::Read<Id>(engine_->storage.id); }
  [[noreturn]] static void refuse(Id id, Site site) {
    throw Error(detail::place(site), "no particle has the id ", id);
  }

  std::shared_ptr<detail::Engine> engine_;
  std::unique_ptr<detail::Column> own_; ///< Null for the ids and the positions.
  detail::Column& column_;
};

/// Has a kernel change an attribute: it gets a `T&` that holds the particle's value.
template <class T> detail::Write<T, false> write(Attribute<T>& attribute) {
  return attribute.template written<false>();
}

template <class T> void write(const Attribute<T>& /*attribute*/) {
  static_assert(!sizeof(T), "write() cannot take the ids, or any other const Attribute");
}

/// Like `write`, but the value starts from zero. It suits sums over neighbours.
template <class T> detail::Write<T, true> from_zero(Attribute<T>& attribute) {
  return attribute.template written<true>();
}

/// For `Particles::add`: the new particles' values, one for each.
template <class T>
detail::Given with(Attribute<T>& attribute, std::type_identity_t<std::span<const T>> values) {
  return {&attribute.column(), values.data(), values.size(), detail::digest_values<T>};
}

/// For `Particles::add`: one value for them all.
template <class T>
detail::Given with(Attribute<T>& attribute, const std::type_identity_t<T>& value) {
  return {&attribute.column(), &value, std::nullopt, detail::digest_values<T>};
}

} // namespace hpcweave::particle
