// A libFuzzer target: to each reader, any bytes give an Error that names a line, or particles that
// are consistent.
#include <hpcweave/error.hpp>
#include <hpcweave/particle/input.hpp>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

using namespace hpcweave::particle;
using hpcweave::Vec3;

namespace {

bool is_finite(const Vec3& v) {
  return std::ranges::all_of(v.components, [](double x) { return std::isfinite(x); });
}

bool is_consistent(const Snapshot<3>& read) {
  const std::size_t count = std::set(read.ids.begin(), read.ids.end()).size();
  const auto has_all = [&](const auto&... arrays) { return ((arrays.size() == count) && ...); };
  const auto is_type = [&](int type) {
    return type >= 1 && (read.species.empty() || type <= std::ssize(read.species));
  };
  const auto is_whole = [&](const auto& column) {
    return count == 0 ? column.second.empty() : column.second.size() % count == 0;
  };
  return has_all(read.ids, read.positions, read.velocities, read.masses, read.types) &&
         std::ranges::all_of(read.positions, is_finite) &&
         std::ranges::all_of(read.types, is_type) &&
         std::ranges::all_of(read.masses, [](double mass) { return mass > 0; }) &&
         std::ranges::all_of(read.columns, is_whole) && std::ranges::all_of(read.texts, is_whole);
}

void try_reader(const std::string& text, const std::string& name, int frame) {
  std::istringstream input(text);
  try {
    if (!is_consistent(detail::parse_particles<3>(input, name, {.frame = frame}))) std::abort();
  } catch (const hpcweave::Error& error) {
    if (!std::string_view(error.what()).starts_with(name + ':')) std::abort();
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  try_reader(text, "fuzz.data", 0);
  try_reader(text, "fuzz.xyz", size % 4 == 0);
  return 0;
}
