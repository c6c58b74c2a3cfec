#include "packing.hpp"

namespace hpcweave::input {
namespace {

using output::Format;

/// Replaces doubles by as many values.
template <class Real> void apply(const Packing::Scale& scale, Bytes& numbers) {
  const std::size_t count = numbers.size() / sizeof(double);
  for (std::size_t i = 0; i < count; ++i) {
    double number = 0;
    std::memcpy(&number, &numbers[i * sizeof number], sizeof number);
    const Real value = Real(number) * Real(scale.factor) + Real(scale.offset);
    std::memcpy(&numbers[i * sizeof value], &value, sizeof value);
  }
  numbers.resize(count * sizeof(Real));
}

} // namespace

std::vector<std::size_t> Packing::find_marks(const Bytes& numbers, const Format& stored) const {
  const std::size_t size = stored.number_size;
  std::vector<std::size_t> places;
  for (std::size_t mark = 0; mark < marks.size(); mark += size)
    for (std::size_t at = 0; at < numbers.size(); at += size)
      if (std::memcmp(&numbers[at], &marks[mark], size) == 0) places.push_back(at / size);
  return places;
}

void Packing::unpack(Bytes& numbers, const Format& stored) const {
  if (!scale) return;
  convert(numbers, stored, Format::of<double>());
  if (have_same_type(scale->number, Format::of<float>()))
    apply<float>(*scale, numbers);
  else
    apply<double>(*scale, numbers);
}

} // namespace hpcweave::input
