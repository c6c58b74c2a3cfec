/// Turns around advice into a step before its join point and a step after it, so that the code
/// between can stay in its place. That takes one `proceed()` which is reached on every path.
#pragma once

#include "weaver/front/source.hpp"
#include "weaver/plan/join_point.hpp"

namespace hpcweave::weaver {

class Halver {
public:
  explicit Halver(const Source& source) : source_(source) {}

  /// Only a body in place has a frame in which a first half can leave something for the second.
  enum class Reach { stateless_advice, all_advice };

  /// Halves all of the around advice, or else none.
  void halve(std::vector<Step>& steps, Reach reach);

  /// The bodies of the advice that runs in halves at one of the `points`.
  std::vector<Halves> used_by(llvm::ArrayRef<JoinPoint> points) const;

private:
  const Source& source_;
  std::map<const AdviceDeclaration*, std::optional<Halves>> halves_;
};

} // namespace hpcweave::weaver
