/// Fields: a value for each element of a set, or for each entry of a map. Values are of any
/// trivially copyable type, and start as zeros. All calls are collective.
#pragma once

#include <hpcweave/detail/element.hpp>
#include <hpcweave/usgrid/detail/all_values.hpp>
#include <hpcweave/usgrid/detail/run.hpp>
#include <hpcweave/usgrid/detail/single.hpp>
#include <hpcweave/usgrid/map.hpp>

namespace hpcweave::usgrid {

template <class T> class ConstField;

namespace detail {

template <class T>
concept Storable = std::is_trivially_copyable_v<T> && alignof(T) <= 64;

template <class T> struct ThroughTwo {
  const ConstField<T>& field;
  const Map &first, &second;
};

template <class T> struct Through {
  const ConstField<T>& field;
  const Map& map;

  ThroughTwo<T> operator[](const Map& second) const { return {field, map, second}; }
};

} // namespace detail

/// The part of a Field that reads it.
template <class T> class ConstField {
  static_assert(detail::Storable<T>,
                "a field's values must be trivially copyable, as they travel as bytes");

public:
  ConstField(ConstField&&) noexcept = default;
  ConstField& operator=(ConstField&& other) noexcept {
    // The old Store must go before the set whose Env it is on.
    store_ = std::move(other.store_);
    set_ = std::move(other.set_);
    name_ = std::move(other.name_);
    return *this;
  }

  const Set& set() const { return set_; }
  const std::string& name() const { return name_; }

  T at(Index element) const {
    T value{};
    store().get({set_.placed()->position(element), 0, 0}, &value);
    return value;
  }
  /// All values, on every task.
  std::vector<T> values() const { return detail::all_values<T>(*set_.placed(), store()); }

  /// As an argument of `for_each`: the values in the element's row of `map`. Add `[second]` to go
  /// on through another map.
  detail::Through<T> operator[](const Map& map) const { return {*this, map}; }

  /// For hpcweave's own use. It is made on first use, so that a map can still order the set until
  /// then.
  Store& store() const {
    set_.elements()->check_intact();
    if (!store_) {
      store_ = std::make_shared<Store>(set_.placed()->env(), name_, sizeof(T));
      store_->holds<T>();
    }
    return *store_;
  }

protected:
  ConstField(Set set, std::string name, std::shared_ptr<Store> store = {})
      : set_(std::move(set)), name_(std::move(name)), store_(std::move(store)) {}

private:
  friend ConstField<Id> ids(const Set& set);

  Set set_;
  std::string name_;
  mutable std::shared_ptr<Store> store_;
};

/// Each element's own number. Through a map it gives the entries, `outside(k)` among them.
inline ConstField<Id> ids(const Set& set) {
  return {set, set.name() + ".ids", set.placed()->numbers()};
}

template <class T> class Field : public ConstField<T> {
  using Site = std::source_location;

public:
  Field(Set set, std::string name) : ConstField<T>(std::move(set), std::move(name)) {}
  /// `values` has one value for each element.
  Field(const Set& set, std::string name, std::span<const T> values, Site site = Site::current())
      : Field(detail::Received{}, set, std::move(name), values) {
    detail::receive(site, values);
  }
  Field(detail::Received, const Set& set, std::string name, std::span<const T> values)
      : Field(set, std::move(name)) {
    if (std::ssize(values) != set.size())
      throw Error("field '", this->name(), "' is given ", values.size(), " values for the ",
                  set.size(), " elements of '", set.name(), "'");
    set.placed()->load(this->store(), values);
  }

  /// Sets every value to `value`, or to `value(Id)`.
  template <class Value = T> void fill(const Value& value, Site site = Site::current()) {
    const auto assign = [&value](Id id, T& out) {
      out = hpcweave::detail::value_for<T>(value, id);
    };
    detail::run({this->set(), site}, 1, assign,
                detail::Direct<Id, dsl::Use::read_first>(*this->set().placed()->numbers()),
                detail::Direct<T, dsl::Use::overwrite>(this->store()));
  }

  using ConstField<T>::set;
  void set(Index element, const T& value, Site site = Site::current()) {
    detail::receive(site, element, value);
    this->store().set({this->set().placed()->position(element), 0, 0}, &value);
  }

  /// What kernels read where a map says `outside(0)`, `outside(1)` and so on.
  void set_outside(std::span<const T> values, Site site = Site::current()) {
    detail::receive(site, values);
    detail::set_outside(this->store(), std::as_bytes(values));
  }
  void set_outside(const T& value, Site site = Site::current()) {
    set_outside(std::span(&value, 1), site);
  }

  /// Replaces every value with `next(value, around)`, `steps` times over, where `around` holds the
  /// values in the element's row of `neighbours`. For no steps it does just the dry run.
  template <class Next>
  void update(Index steps, const Map& neighbours, const Next& next, Site site = Site::current()) {
    constexpr bool fits = std::is_invocable_r_v<T, const Next&, T, Around<T>>;
    static_assert(fits, "update takes a kernel such as [](T value, Around<T> around) { return "
                        "...; }, which must not be mutable");
    if (steps < 0) throw Error("cannot update field '", this->name(), "' ", steps, " times");
    const detail::Loop loop(this->set(), site);
    detail::Relation& map = *neighbours.relation();
    const auto assign = [next](T value, Around<T> around, T& out) {
      if constexpr (fits) out = static_cast<T>(next(value, around));
    };
    loop.check_path(this->name(), *this->set().elements(), {&map});
    loop.check_outside(this->store(), map);
    map.forward().prepare(site);
    map.forward().make_room(this->store());
    detail::run(loop, steps, assign, detail::Direct<T, dsl::Use::read_first>(this->store()),
                detail::OneHop<T>(this->store(), map),
                detail::Direct<T, dsl::Use::overwrite>(this->store()));
  }
  template <class Next>
  void update(const Map& neighbours, const Next& next, Site site = Site::current()) {
    update(1, neighbours, next, site);
  }

  /// Exchanges values in constant time. Names and outside values stay.
  // NOLINTNEXTLINE(performance-noexcept-swap): it throws for fields of different sets.
  friend void swap(Field& a, Field& b) {
    detail::receive(Site::current(), a.name(), b.name());
    a.store().swap_values(b.store());
  }
};

/// A value for each entry of a map, as in a sparse matrix. A kernel over the map's first set gets a
/// RowOf of those in its element's row.
template <class T> class MapField {
  static_assert(detail::Storable<T>,
                "a field's values must be trivially copyable, as they travel as bytes");

public:
  MapField(const Map& map, const std::string& name)
      : map_(map.relation()), shape_(map_->shape()), store_(map_->entry_store(name, sizeof(T))) {}
  MapField(MapField&&) noexcept = default;
  MapField& operator=(MapField&& other) noexcept {
    // The old Store must go before the map that keeps its Env alive.
    store_ = std::move(other.store_);
    map_ = std::move(other.map_);
    shape_ = other.shape_;
    return *this;
  }

  /// For hpcweave's own use.
  template <dsl::Use How> detail::PerEntry<T, How> bind(const detail::Loop& loop) const {
    loop.check_path(store_->name(), map_->to(), {map_.get()});
    return {loop, checked_store(loop), map_->forward()};
  }
  detail::Assembly<T> bind(const detail::Loop& loop, const Map& rows, const Map& columns,
                           int number) const {
    detail::Relation &down = *rows.relation(), &across = *columns.relation();
    loop.check_path(store_->name(), map_->from(), {&down});
    loop.check_path(store_->name(), map_->to(), {&across});
    Store& store = checked_store(loop);
    return {{loop, store, map_->assembly(down, across, loop.site()), number},
            down.forward(),
            across.forward()};
  }

private:
  Store& checked_store(const detail::Loop& loop) const {
    map_->from().check_intact();
    loop.check_shape(store_->name(), *map_, shape_);
    return *store_;
  }

  std::shared_ptr<detail::Relation> map_;
  std::uint64_t shape_;
  std::unique_ptr<Store> store_;
};

/// `Field u(set, "u")` holds doubles.
Field(Set, std::string) -> Field<double>;

} // namespace hpcweave::usgrid
