#include <hpcweave/usgrid/detail/resolution.hpp>

#include <algorithm>
#include <bit>

namespace hpcweave::usgrid::detail {
namespace {

/// Shorter runs of rows, and shorter boxes to copy, cost more to start than they save.
constexpr Id shortest_run = 16, shortest_box = 64;

/// The distinct addresses of a list, and the rank of each among them: a bitmap that has memory for
/// just the pages in use.
class Ranking {
public:
  Ranking(std::span<const Id> addresses, Id limit) : pages_(limit / page_size + 1, unused) {
    for (const Id address : addresses) {
      if (Id& page = pages_[address / page_size]; page == unused) {
        page = Id(words_.size());
        words_.resize(words_.size() + page_words);
      }
      words_[word_of(address)].bits |= bit_of(address);
    }
    for (Id page = 0; page < std::ssize(pages_); ++page)
      for (Id i = 0; pages_[page] != unused && i < page_words; ++i) {
        Word& word = words_[pages_[page] + i];
        word.rank = Id(sorted_.size());
        for (std::uint64_t bits = word.bits; bits != 0; bits &= bits - 1)
          sorted_.push_back(page * page_size + 64 * i + std::countr_zero(bits));
      }
  }

  std::span<const Id> sorted() const { return sorted_; }

  Id rank(Id address) const {
    const Word& word = words_[word_of(address)];
    if (~word.bits == 0) return word.rank + address % 64;
    return word.rank + std::popcount(word.bits & (bit_of(address) - 1));
  }

private:
  static constexpr Id page_words = 64, page_size = 64 * page_words, unused = -1;
  struct Word {
    std::uint64_t bits = 0;
    Id rank = 0;
  };

  static std::uint64_t bit_of(unsigned address) { return std::uint64_t{1} << address % 64; }
  std::size_t word_of(unsigned address) const {
    return pages_[address / page_size] + address / 64 % page_words;
  }

  std::vector<Id> pages_;
  std::vector<Word> words_;
  std::vector<Id> sorted_;
};

/// Lands the `sorted` addresses one after another from `slot`: long stretches as boxes, and the
/// rest as one list for each source block.
void add_transfers(std::span<const Id> sorted, std::span<const Id> cuts, Id slot,
                   std::vector<Transfer>& transfers) {
  const auto count = Id(sorted.size());
  for (Id at = 0; at < count;) {
    const auto source = BlockId(std::ranges::upper_bound(cuts, sorted[at]) - cuts.begin() - 1);
    const Id first = cuts[source], end = cuts[source + 1];
    std::vector<std::uint32_t> picks, places;
    while (at < count && sorted[at] < end) {
      const Id begin = at++;
      while (at < count && sorted[at] < end && sorted[at] == sorted[at - 1] + 1) ++at;
      if (at - begin >= shortest_box) {
        const Box box = Box::run(sorted[begin] - first, sorted[at - 1] + 1 - first);
        transfers.push_back(Transfer::box(source, box, {slot + begin, 0, 0}));
        continue;
      }
      for (Id i = begin; i < at; ++i) {
        picks.push_back(sorted[i] - first);
        places.push_back(slot + i);
      }
    }
    if (picks.empty()) continue;
    if (places.back() - places.front() + 1 == places.size())
      transfers.push_back(Transfer::list(source, std::move(picks), places.front()));
    else
      transfers.push_back(Transfer::list(source, std::move(picks), 0, std::move(places)));
  }
}

/// Whether each entry of `row` is the slot after that of the row before, and none is outside.
bool continues(const BlockRows& rows, std::span<const Id> slots, Id inside, Id row) {
  const Id begin = rows.starts[row], arity = rows.starts[row + 1] - begin;
  if (arity != begin - rows.starts[row - 1]) return false;
  for (Id at = begin; at < begin + arity; ++at)
    if (slots[at] != slots[at - arity] + 1 || slots[at] >= inside) return false;
  return true;
}

/// Divides the rows into segments, and keeps of each run the slots of its first row.
void compress_runs(const BlockRows& rows, Resolution& resolution) {
  const std::vector<Id> slots = std::move(resolution.slots);
  std::vector<Id> kept;
  const auto add = [&](Id begin, Id end, bool is_run) {
    if (begin == end) return;
    resolution.segments.push_back({begin, end, Id(kept.size()), is_run});
    kept.insert(kept.end(), slots.begin() + rows.starts[begin],
                slots.begin() + rows.starts[is_run ? begin + 1 : end]);
  };
  Id done = 0;
  for (Id begin = 0, end = 0; begin < rows.size; begin = end) {
    for (++end; end < rows.size && continues(rows, slots, resolution.inside, end);) ++end;
    if (end - begin < shortest_run) continue;
    add(done, begin, false);
    add(begin, end, true);
    done = end;
  }
  add(done, rows.size, false);
  resolution.slots = {kept.begin(), kept.end()};
}

} // namespace

Resolution resolve(const BlockRows& rows, std::span<const Id> cuts, Stretch home, Runs runs,
                   std::vector<Transfer>& transfers) {
  Resolution resolution;
  std::vector<Id> foreign, &outside = resolution.outside;
  for (const Id address : rows.addresses)
    if (!home.contains(address)) (address < 0 ? outside : foreign).push_back(address);
  const Ranking ranking(foreign, cuts.back());
  add_transfers(ranking.sorted(), cuts, home.size(), transfers);
  resolution.inside = home.size() + Id(ranking.sorted().size());
  std::ranges::sort(outside);
  outside.erase(std::unique(outside.begin(), outside.end()), outside.end());

  resolution.slots.resize(rows.addresses.size());
  std::ranges::transform(rows.addresses, resolution.slots.begin(), [&](Id address) {
    if (home.contains(address)) return address - home.begin;
    if (address >= 0) return home.size() + ranking.rank(address);
    return resolution.inside + Id(std::ranges::lower_bound(outside, address) - outside.begin());
  });
  if (runs == Runs::find)
    compress_runs(rows, resolution);
  else
    resolution.segments = {{0, rows.size, 0, false}};
  return resolution;
}

} // namespace hpcweave::usgrid::detail
