/// Tells the user why advice that matches a join point does not run there.
#pragma once

#include "weaver/front/matching.hpp"
#include "weaver/front/syntax.hpp"

namespace hpcweave::weaver {

class Objections {
public:
  Objections(const Source& source, Entities& entities, const Aspects& aspects,
             Diagnostics& diagnostics)
      : source_(source), entities_(entities), aspects_(aspects), diagnostics_(diagnostics) {}

  /// Runs `read`, and reports at `location` if it finds that the join point cannot be woven.
  void attempt(Pointcut::Kind kind, clang::SourceLocation location,
               llvm::function_ref<void(JoinPoint&)> read);

  /// Raises the `error("...")` of any advice that matches.
  bool is_refused(const JoinPoint& point, clang::SourceLocation location);

  /// Reports advice that asks for what the subject does not have.
  void check_needs(llvm::ArrayRef<Step> steps, const Subject& subject,
                   clang::SourceLocation location);

  /// For code that the compiler writes itself. Throws Unweavable if a pointcut spells it out.
  void report_hidden(const JoinPoint& point, Occurrences occurrences,
                     clang::SourceLocation location);

private:
  const Pointcut& pointcut_of(const Step& step) const;
  void warn_of_no_advice(const Step& step, clang::SourceLocation location,
                         const std::string& reason);

  const Source& source_;
  Entities& entities_;
  const Aspects& aspects_;
  Diagnostics& diagnostics_;
  std::set<const AdviceDeclaration*> lacking_;
  std::set<const Pointcut*> warned_of_hidden_;
  std::set<std::pair<const Pointcut*, std::string>> warned_;
};

} // namespace hpcweave::weaver
