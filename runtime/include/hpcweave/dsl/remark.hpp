/// Lets DSLs and aspects add to what `hpcweave-c++ --report` says of a kernel.
///
///   if (is_large) remark<Function, RemarkText(Topic::detail, "it is copied, since ...")>();
///
/// The report has the remarks whose calls the optimiser keeps. In other builds they are nothing.
#pragma once

#include <hpcweave/parallel_safe.hpp>

#include <array>
#include <string_view>

namespace hpcweave::dsl {

/// Remarks on one kernel are printed in this order.
enum class Topic : char {
  scalar = 1, ///< why no vector loop is used, even if there is one
  aspect,     ///< what an aspect does with the kernel
  detail,
};

struct RemarkText {
  consteval RemarkText(Topic topic, std::string_view text) {
    bytes[0] = char(topic);
    text.copy(&bytes[1], bytes.size() - 2);
  }

  std::array<char, 256> bytes{};
};

/// The report finds these in the object file, by name.
template <class Subject> struct RemarksOn {
  template <RemarkText Text> static constexpr RemarkText text = Text;
};

/// `Subject` is a sweep, or any type among its template arguments, such as the user's function.
template <class Subject, RemarkText Text> HPCWEAVE_PARALLEL_SAFE void remark() {
#ifdef HPCWEAVE_REPORT
  asm volatile("" : : "r"(&RemarksOn<Subject>::template text<Text>));
#endif
}

} // namespace hpcweave::dsl
