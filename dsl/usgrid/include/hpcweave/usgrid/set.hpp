/// Sets of elements, such as the cells of a mesh, and parts of them.
///
/// A set is stored in blocks, in an order that keeps neighbours together. That order never shows:
/// every number that a program gives or gets is its own.
#pragma once

#include <hpcweave/detail/hand_over.hpp>
#include <hpcweave/usgrid/detail/elements.hpp>

namespace hpcweave::usgrid {
namespace detail {
using hpcweave::detail::digest_of, hpcweave::detail::receive;

/// Marks values that follow from what the program has handed over, and so need no digest.
struct Received {};
} // namespace detail

/// How a set is stored. It affects speed, and the last bits of a Sum.
enum class Storage {
  renumbered,  ///< so that neighbours lie together
  as_numbered, ///< in the order of the program's numbers
};

/// A handle: copies name the same set.
class Set {
public:
  /// The first Map that names the set decides how it is renumbered, so make that before using its
  /// fields.
  Set(std::string name, Index size, Storage storage = Storage::renumbered,
      std::source_location site = std::source_location::current())
      : elements_(std::make_shared<detail::Elements>(std::move(name), size)) {
    detail::receive(site, size, storage);
    if (storage == Storage::as_numbered) elements_->place();
  }
  /// One element at each of `points`, which decide its order.
  Set(std::string name, std::span<const Vec3> points,
      std::source_location site = std::source_location::current())
      : Set(std::move(name), std::ssize(points), Storage::renumbered, site) {
    detail::receive(site, points);
    elements_->place(detail::z_order(points));
  }

  const std::string& name() const { return elements_->name(); }
  Id size() const { return elements_->size(); }
  bool operator==(const Set&) const = default;

  /// While off, each read of this set's fields through a map searches for its block at every step,
  /// instead of replaying a memorised offset. Results do not change.
  void use_mmat(bool on) const { placed()->env().use_mmat(on); }

  // For hpcweave's own use.

  const std::shared_ptr<detail::Elements>& elements() const { return elements_; }
  const std::shared_ptr<detail::Elements>& placed() const {
    if (!elements_->is_placed()) elements_->place();
    return elements_;
  }

private:
  std::shared_ptr<detail::Elements> elements_;
};

/// Some elements of a set. A loop over them uses the whole set's fields and maps.
class Subset {
public:
  /// The `ids` may come in any order, and may repeat.
  Subset(const Set& set, std::span<const Id> ids,
         std::source_location site = std::source_location::current())
      : set_(set), members_(std::make_shared<detail::Members>(set.placed(), ids)) {
    detail::receive(site, ids);
  }

  const Set& set() const { return set_; }
  Id size() const { return members_->size(); }
  /// In ascending order. Collective.
  std::vector<Id> ids() const { return members_->numbers(); }

  /// The elements that are in either.
  friend Subset operator|(const Subset& a, const Subset& b) {
    if (a.set_ != b.set_)
      throw Error("cannot join subsets of '", a.set_.name(), "' and of '", b.set_.name(), "'");
    std::vector<Id> both = a.ids();
    for (const Id number : b.ids()) both.push_back(number);
    return {a.set_, both};
  }
  /// The rest of the set.
  Subset operator~() const {
    const std::vector<Id> members = ids();
    std::vector<Id> rest;
    for (Id number = 0, next = 0; number < set_.size(); ++number) {
      if (next < size() && members[next] == number)
        ++next;
      else
        rest.push_back(number);
    }
    return {set_, rest};
  }

  // For hpcweave's own use.

  const std::shared_ptr<detail::Members>& members() const { return members_; }

private:
  Set set_;
  std::shared_ptr<detail::Members> members_;
};

} // namespace hpcweave::usgrid
