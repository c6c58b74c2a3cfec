#include "report.hpp"

#include "kernels.hpp"
#include "obstacles.hpp"

#include <algorithm>
#include <set>

namespace hpcweave::report {
namespace {

/// The vectorised one, if the loop has several copies. g++ may place a loop at a line of its body
/// or, if it has several exits, at any line.
const Loop* loop_of_kernel(const std::vector<Loop>& loops, const IsUsers& is_users) {
  const auto is_judged = [&](const Loop& loop) {
    return std::ranges::any_of(loops, [&](const Loop& it) {
      return it.place == loop.place && !it.is_vectorised && !it.complaints.empty();
    });
  };
  const auto merit = [&](const Loop& loop) {
    const bool has_exits = std::ranges::any_of(
        loop.complaints, [](const Complaint& it) { return it.words.starts_with("control flow"); });
    const int place = is_kernel_loop(loop.place)  ? 3
                      : is_users(loop.place.file) ? 2
                                                  : int(has_exits);
    // A copy for when an inner loop has no rounds does not count.
    const bool is_nested = !loop.is_vectorised && !is_judged(loop);
    return std::tuple(place, is_nested, loop.is_vectorised);
  };
  const auto best = std::ranges::max_element(loops, {}, merit);
  return best != loops.end() && std::get<0>(merit(*best)) != 0 ? &*best : nullptr;
}

std::string verdict_on(const Kernel& kernel, const std::vector<Loop>& loops,
                       const IsUsers& is_users) {
  const std::string opening = kernel.place.spelled() + ": remark: this kernel ";
  const Loop* loop = loop_of_kernel(loops, is_users);
  if (!loop) return opening + "has become a plain copy or fill\n";
  if (loop->is_vectorised)
    return opening + (kernel.is_scalar ? "is not vectorised\n" : "is vectorised\n");

  const Obstacle obstacle = obstacle_to(*loop, loops, is_users);
  const std::string note =
      (obstacle.place.line != 0 ? obstacle.place : kernel.place).spelled() + ": note: ";
  std::string text = opening + "is not vectorised\n" + note + obstacle.advice + "\n";
  if (!obstacle.compilers_words.empty())
    text += note + "the compiler says: " + obstacle.compilers_words + "\n";
  return text;
}

} // namespace

std::vector<std::string> Evidence::flags() const {
  std::vector<std::string> all = flags_for_loops(dialect, loops);
  // The last two keep lines and machine code in the object itself.
  all.insert(all.end(),
             {"-DHPCWEAVE_REPORT", "-w", "-g", "-c", "-o", object, "-gno-split-dwarf", "-fno-lto"});
  return all;
}

std::string report_on(const Evidence& evidence, const IsUsers& is_users) {
  Loops loops = read_loops(evidence.dialect, evidence.loops);
  const bool has_tried = !loops.empty(); // g++ does not at -Os or -Og
  // The instances of a template are told once, unless they differ.
  std::set<std::pair<Place, std::string>> entries;
  for (const Kernel& kernel : find_kernels(evidence.object, is_users)) {
    std::string text = has_tried ? verdict_on(kernel, loops[kernel.symbol], is_users)
                                 : kernel.place.spelled() +
                                       ": remark: this kernel is not vectorised, as the "
                                       "compiler has tried no loop; compile with -O3\n";
    for (const std::string& remark : kernel.remarks)
      text += kernel.place.spelled() + ": note: " + remark + "\n";
    entries.emplace(kernel.place, text);
  }
  std::string all;
  for (const auto& [place, text] : entries) all += text;
  return all;
}

} // namespace hpcweave::report
