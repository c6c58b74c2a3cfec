#include "results.hpp"

#include <hpcweave/lanes.hpp>

#include <deque>

namespace hpcweave::gpu {
namespace {

constexpr std::size_t size_of_lanes = dsl::LaneTerm::width * sizeof(double);

void add_digits(const DigitSums& sums, Sum<double>& total) {
  using Limits = std::numeric_limits<double>;
  detail::ExactSum sum;
  for (std::size_t i = 0; i < sums.digits.size(); ++i) sum.add_digit(int(i), sums.digits[i]);
  if (sums.special & DigitSums::plus_infinity) sum.add(Limits::infinity());
  if (sums.special & DigitSums::minus_infinity) sum.add(-Limits::infinity());
  if (sums.special & DigitSums::not_a_number) sum.add(Limits::quiet_NaN());
  total.contribute(sum);
}

void add_lanes(ByteView sums, Sum<double>& total) {
  Lanes lanes(total, dsl::LaneTerm::width);
  for (ByteReader reader(sums); !reader.done();) {
    std::memcpy(lanes.view().sums, reader.raw(size_of_lanes).data(), size_of_lanes);
    lanes.flush([](Index /*lane*/, Index /*row*/) { return Address{}; });
  }
}

} // namespace

Results::Results(std::size_t number, std::span<const TermType> terms, Index blocks,
                 std::size_t pieces) {
  using enum TermType::Kind;
  for (const TermType& type : terms) {
    if (type.kind == none) continue;
    const std::size_t size = type.kind == segment ? sizeof(DigitSums)
                             : type.kind == lane  ? pieces * size_of_lanes
                                                  : blocks * type.size;
    areas_.push_back({type, std::exchange(size_, size_ + aligned(size)), size});
  }
  static auto* const buffers = new std::deque<Buffer>;
  if (buffers->size() <= number) buffers->resize(number + 1);
  start_ = (*buffers)[number].reserve(size_, "a kernel's reductions");
}

std::array<Pointer, most_terms> Results::of_terms() const {
  std::array<Pointer, most_terms> pointers{};
  for (std::size_t i = 0; i < areas_.size(); ++i) pointers[i] = start_ + areas_[i].offset;
  return pointers;
}

Status Results::fetch() {
  fetched_.resize(size_);
  device::download(fetched_, start_);
  return ByteReader(fetched_).value<Status>();
}

void Results::contribute(std::span<Reduction* const> reductions) const {
  for (std::size_t i = 0; i < areas_.size(); ++i) {
    if (!reductions[i]) continue;
    const auto merge = [&](const std::byte* partial) {
      reductions[i]->merge(reductions[i]->partial().data(), partial);
    };
    const Area& area = areas_[i];
    const ByteView bytes = ByteView(fetched_).subspan(area.offset, area.size);
    if (area.type.kind == TermType::Kind::partial) {
      for (std::size_t at = 0; at < area.size; at += area.type.size) merge(&bytes[at]);
      continue;
    }
    Sum<double> total;
    if (area.type.kind == TermType::Kind::segment)
      add_digits(ByteReader(bytes).value<DigitSums>(), total);
    else
      add_lanes(bytes, total);
    merge(total.partial().data());
  }
}

} // namespace hpcweave::gpu
