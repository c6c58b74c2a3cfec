#include <hpcweave/layer/counters.hpp>

namespace hpcweave {
namespace {

constexpr int most_remarks_per_site = 8;

std::vector<Remark>& all_remarks() {
  static auto* const all = new std::vector<Remark>; // never destroyed: it is read at exit
  return *all;
}

} // namespace

void remark(const std::source_location& site, std::string_view text) {
  int count = 0;
  for (const Remark& earlier : all_remarks()) {
    if (!is_same_line(earlier.site, site)) continue;
    if (earlier.text == text || ++count == most_remarks_per_site) return;
  }
  all_remarks().push_back({site, std::string(text)});
}

const std::vector<Remark>& remarks() { return all_remarks(); }

} // namespace hpcweave
