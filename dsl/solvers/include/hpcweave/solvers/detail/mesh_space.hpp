/// The Space of a field on a set; see vectors.hpp.
#pragma once

#include <hpcweave/solvers/detail/vectors.hpp>
#include <hpcweave/usgrid/for_each.hpp>

#include <cmath>

namespace hpcweave::solvers::detail {

template <> class Space<usgrid::Field<double>> {
  using Vector = usgrid::Field<double>;
  using Loop = usgrid::detail::Loop;

public:
  Space(const Loop& rows, const Vector& x, std::source_location site)
      : rows_(rows), cover_(rows.set(), site), site_(site) {
    check(x);
    for (const VirtualBlock& values : x.store().boundary().blocks())
      outside_count_ += values.box.volume();
  }

  const Loop& rows() const { return rows_; }
  /// A loop over a whole set is faster than one over most of it.
  const Loop& cover() const { return cover_; }
  Index diameter() const { return Index(std::sqrt(double(rows_.set().size()))); }

  Vector make_vector(const std::string& name) const {
    Vector vector(rows_.set(), name);
    if (outside_count_ > 0) vector.set_outside(std::vector<double>(outside_count_));
    return vector;
  }
  void check(const Vector& field) const {
    if (field.set() != rows_.set())
      throw error_at(site_, "field '", field.name(), "' is on '", field.set().name(),
                     "', but the operator's rows are of '", rows_.set().name(), "'");
  }

private:
  Loop rows_, cover_;
  std::source_location site_;
  Index outside_count_ = 0;
};

} // namespace hpcweave::solvers::detail
