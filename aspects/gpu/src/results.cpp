#include "results.hpp"

#include <hpcweave/lanes.hpp>

#include <deque>

namespace hpcweave::gpu {
namespace {

constexpr std::size_t size_of_lanes = dsl::LaneTerm::width * sizeof(double);
constexpr std::size_t size_of_segment = dsl::Segments::length * sizeof(double);
constexpr std::size_t log_for_each_piece = 1024;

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

void add_seam(const Seam& seam, ByteView terms, dsl::RowSums sums) {
  const std::size_t skipped = (seam.box.lo.x - seam.segment) * sizeof(double);
  for (Index row = seam.first_row; row < seam.end_row(); ++row) {
    std::memcpy(sums.terms(), &terms[row * size_of_segment + skipped],
                seam.box.shape().x * sizeof(double));
    sums.add_row(row - seam.first_row);
  }
  sums.flush();
}

void add_bins(ByteView copies, const TermType& type, dsl::ArrayReduction& array) {
  dsl::Table& table = array.borrow(/*is_trial=*/false);
  for (std::size_t i = 0; i < copies.size() / type.size; ++i)
    type.add_bin(&copies[i * type.size], table, Index(i) % array.size());
  array.give_back(table);
}

} // namespace

// The areas come first, then the Status, and then the log.
Results::Results(Launch launch)
    : launch_(std::move(launch)),
      log_size_(launch_.code.contributors ? launch_.pieces * log_for_each_piece : 0) {
  for (const TermType& type : launch_.terms) {
    if (type.kind == TermType::Kind::none) continue;
    Reduction* reduction = launch_.needs.reductions[areas_.size()];
    areas_.push_back({type, reduction, status_offset_, size_of(type, reduction)});
    status_offset_ += aligned(areas_.back().size);
  }
  static auto* const buffers = new std::deque<Buffer>;
  if (buffers->size() <= launch_.number) buffers->resize(launch_.number + 1);
  start_ = (*buffers)[launch_.number].reserve(status_offset_ + sizeof(Status) + log_size_,
                                              "a kernel's reductions");
}

std::size_t Results::size_of(const TermType& type, const Reduction* reduction) const {
  switch (type.kind) {
  case TermType::Kind::segment:
    return sizeof(DigitSums) +
           (launch_.seams.empty() ? 0 : launch_.seams.back().end_row() * size_of_segment);
  case TermType::Kind::lane: return launch_.pieces * size_of_lanes;
  case TermType::Kind::bins: {
    const Index bins = static_cast<const dsl::ArrayReduction*>(reduction)->size();
    return bins * copies_of_bins(bins, type.size) * type.size;
  }
  default: return launch_.thread_blocks * type.size;
  }
}

std::array<Pointer, most_terms> Results::of_terms() const {
  std::array<Pointer, most_terms> pointers{};
  for (std::size_t i = 0; i < areas_.size(); ++i) pointers[i] = start_ + areas_[i].offset;
  return pointers;
}

Status Results::fetch() {
  fetched_.resize(status_offset_ + sizeof(Status));
  device::download(fetched_, start_);
  const auto reported = ByteReader(ByteView(fetched_).last(sizeof(Status))).value<Status>();
  log_.resize(reported.gave_up ? 0 : reported.logged);
  device::download(log_, status() + sizeof(Status));
  return reported;
}

template <class Visit> void Results::read_log(const Visit& visit) const {
  for (std::size_t at = 0; at < log_.size();) {
    const auto entry = ByteReader(ByteView(log_).subspan(at)).value<Contribution>();
    const Contributor& contributor = launch_.code.contributors[entry.contributor];
    visit(contributor, std::bit_cast<void*>(entry.reduction), &log_[at + sizeof entry]);
    at += logged_size(contributor.term_size);
  }
}

bool Results::logs_only(std::span<Reduction* const> reductions) const {
  bool all_are_known = true;
  read_log([&](const Contributor& /*contributor*/, void* reduction, const void* /*term*/) {
    all_are_known &= std::ranges::count(reductions, reduction) > 0;
  });
  return all_are_known;
}

void Results::contribute() const {
  read_log([](const Contributor& contributor, void* reduction, const void* term) {
    contributor.call(reduction, term);
  });
  for (const Area& area : areas_)
    if (area.reduction) contribute(area, ByteView(fetched_).subspan(area.offset, area.size));
}

void Results::contribute(const Area& area, ByteView bytes) const {
  Reduction& reduction = *area.reduction;
  if (area.type.kind == TermType::Kind::bins)
    return add_bins(bytes, area.type, static_cast<dsl::ArrayReduction&>(reduction));
  if (area.type.kind == TermType::Kind::partial) {
    for (std::size_t at = 0; at < area.size; at += area.type.size)
      reduction.merge(reduction.partial().data(), &bytes[at]);
    return;
  }
  Sum<double> total;
  if (area.type.kind == TermType::Kind::lane) {
    add_lanes(bytes, total);
  } else {
    add_digits(ByteReader(bytes).value<DigitSums>(), total);
    for (const Seam& seam : launch_.seams)
      add_seam(seam, bytes.subspan(sizeof(DigitSums)),
               {total, seam.box, launch_.needs.segments, static_cast<dsl::Seams*>(&reduction)});
  }
  reduction.merge(reduction.partial().data(), total.partial().data());
}

} // namespace hpcweave::gpu
