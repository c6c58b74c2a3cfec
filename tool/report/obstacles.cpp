#include "obstacles.hpp"

#include <llvm/Support/Regex.h>

#include <algorithm>
#include <array>

namespace hpcweave::report {
namespace {

constexpr const char* inner_loop =
    "it holds a loop that is not unrolled; give that a constant count of up to 32, and compile "
    "with -O3";

struct Cure {
  const char* symptom; ///< a regular expression, for the words of g++ or Clang
  const char* advice;
};

/// The first that fits is taken.
constexpr std::array cures{
    Cure{"nested loops|inner.loop|loop nest|outer", inner_loop},
    Cure{"control flow|number of (loop )?iterations|can throw|switch|multiple exits",
         "it can leave the loop, or has too many branches; compile with -O3 and -DNDEBUG, take out "
         "throw, at() and switch, and report failures through a Max"},
    Cure{"clobbers memory|call|function",
         "it calls a function that has no vector form; define yours where the kernel sees its "
         "body, and of <cmath> use those that the manual lists as vectorised"},
    Cure{"gather|scatter|data ref|dependen|alias|array bounds|memory|address",
         "it indexes memory with a value that differs between elements; give local arrays constant "
         "indices, and capture tables by value or put them into a field"},
    Cure{"not supported|unsupported|no vectype|cannot be vectorized",
         "the processor has no vector form of one operation, such as a division of integers; avoid "
         "it, or compile with -march=native"},
    Cure{"profit|cost|beneficial", "the compiler expects no gain; compile with -O3 -march=native"},
};

} // namespace

Obstacle obstacle_to(const Loop& loop, const std::vector<Loop>& neighbours,
                     const IsUsers& is_users) {
  const auto own_loop = std::ranges::find_if(neighbours, [&](const Loop& it) {
    return it.place != loop.place && is_users(it.place.file);
  });
  const auto may_be_nested = [](const Complaint& it) {
    return llvm::Regex("nest|inner|outer|control flow").match(it.words);
  };
  if (own_loop != neighbours.end() && std::ranges::all_of(loop.complaints, may_be_nested))
    return {own_loop->place, inner_loop};

  for (const Cure& cure : cures)
    for (const auto& [place, words] : loop.complaints)
      if (llvm::Regex(cure.symptom).match(words))
        return {is_users(place.file) ? place : Place(), cure.advice, words};
  if (loop.complaints.empty()) return {{}, inner_loop};
  return {{}, "split it into simpler kernels to find the cause", loop.complaints.front().words};
}

} // namespace hpcweave::report
