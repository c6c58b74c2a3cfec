#include "array_axes.hpp"

#include <utility>

namespace hpcweave::input {
namespace {

constexpr std::string_view letters_of_axes = "xyzc";

struct Loop {
  Index count, stride;
};

/// Copies runs of `size` bytes that lie together at `from`, and moves that past them.
void copy_runs(const std::byte*& from, std::byte* to, std::span<const Loop> loops, Index size) {
  if (loops.empty()) {
    std::memcpy(to, std::exchange(from, from + size), size);
    return;
  }
  for (Index i = 0; i < loops[0].count; ++i)
    copy_runs(from, to + i * loops[0].stride, loops.subspan(1), size);
}

} // namespace

ArrayAxes::ArrayAxes(const detail::StoredArray& array, const std::string& letters) : array_(array) {
  const std::string usual = std::string("zyx").substr(3 - array.dimensions);
  std::string all = letters.empty() ? usual : letters;
  if (all.find('c') == all.npos) all += 'c';
  if (!std::ranges::is_permutation(all, usual + 'c'))
    throw Error("cannot read field '", array.store.name(), "' with the axes \"", letters,
                "\": they must be the letters of \"", usual, "\" in any order, and perhaps 'c'");
  for (const char letter : all) order_.push_back(int(letters_of_axes.find(letter)));
}

Index ArrayAxes::extent(int of) const {
  return of == components ? Index(array_.format.components) : array_.store.domain().hi[of];
}

Shape ArrayAxes::shape() const {
  Shape shape;
  for (const int of : order_)
    if (of != components || extent(of) > 1) shape.push_back(extent(of));
  return shape;
}

std::optional<std::vector<ArrayAxes::Axis>> ArrayAxes::assign(const Shape& shape,
                                                              const std::vector<int>& order) const {
  std::vector<Axis> axes(shape.size());
  std::size_t next = 0;
  for (const int of : order)
    for (Index left = extent(of); left != 1; ++next) {
      if (next == shape.size()) return std::nullopt;
      const Index length = shape[next];
      if (length == 1) continue;
      if (length != left && (of != components || length == 0 || left % length != 0))
        return std::nullopt;
      left = length == left ? 1 : left / length;
      axes[next] = {of, length, left * Index(array_.format.number_size)};
    }
  for (; next < shape.size(); ++next)
    if (shape[next] != 1) return std::nullopt;
  return axes;
}

void ArrayAxes::match(const ArrayLayout& file) {
  Shape found = file.extents;
  if (file.is_reversed) std::ranges::reverse(found);
  if (const auto axes = assign(found, order_)) {
    axes_ = *axes;
    if (file.is_reversed) std::ranges::reverse(axes_);
    return;
  }

  const auto spelled = [&](const std::vector<int>& order) {
    std::string letters;
    for (const int of : order)
      if (of != components || extent(of) > 1) letters += letters_of_axes[of];
    return '"' + letters + '"';
  };
  std::string hint;
  std::vector<int> other = order_;
  std::ranges::sort(other);
  do {
    if (assign(found, other)) hint = "; it would fit with {.axes = " + spelled(other) + "}";
  } while (hint.empty() && std::ranges::next_permutation(other).found);
  throw Error(file.name, ": the array has the shape ", text_of(found), ", but field '",
              array_.store.name(), "' has ", text_of(shape()), " along ", spelled(order_), hint);
}

std::pair<Shape, Shape> ArrayAxes::part_for(const Box& box) const {
  Shape start, count;
  for (const Axis& axis : axes_) {
    start.push_back(axis.of == components ? 0 : box.lo[axis.of]);
    count.push_back(axis.of == components ? axis.extent : box.shape()[axis.of]);
  }
  return {start, count};
}

void ArrayAxes::scatter(const std::byte* numbers, const Shape& count, Window to) const {
  std::vector<Loop> loops;
  for (std::size_t i = 0; i < axes_.size(); ++i)
    if (const Axis& axis = axes_[i]; count[i] > 1)
      loops.push_back({count[i], axis.of == components ? axis.stride : to.stride[axis.of]});
  auto run = Index(array_.format.number_size);
  for (; !loops.empty() && loops.back().stride == run; loops.pop_back()) run *= loops.back().count;
  copy_runs(numbers, to.origin, loops, run);
}

} // namespace hpcweave::input
