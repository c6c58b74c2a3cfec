/// Turns around advice into a step before its join point and a step after it, so that the code
/// between can stay in its place. That takes one `proceed()` which is reached on every path. Other
/// advice may run in rounds instead.
#pragma once

#include "weaver/front/source.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

class Halver {
public:
  explicit Halver(const Source& source) : source_(source) {}

  /// Only a body in place has a frame in which a first half can leave something for the second.
  enum class Reach { stateless_advice, all_advice };

  /// Divides all of the around advice, or else none.
  void halve(std::vector<Step>& steps, Reach reach);

  /// Adds the bodies of the advice that is divided at one of the points.
  void list_used(JoinPoints& found) const;

private:
  /// At most one is there.
  struct Forms {
    std::optional<Halves> halves;
    std::optional<Rounds> rounds;
  };

  const Forms& forms_of(const AdviceDeclaration& advice);

  const Source& source_;
  std::map<const AdviceDeclaration*, Forms> forms_;
};

} // namespace hpcweave::weaver
