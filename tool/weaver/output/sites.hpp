/// The declarations that woven code refers to: a struct for each site and for each step of advice.
///
/// Each is named after its content, so units that share a header agree on them.
#pragma once

#include "weaver/mistakes.hpp"
#include "weaver/plan/selection.hpp"

#include <deque>

namespace hpcweave::weaver {

/// How the code at a join point names what differs between its instances.
class Choice {
public:
  Choice(std::string selector, std::vector<const Instance*> variants,
         std::vector<std::string> sites)
      : selector_(std::move(selector)), variants_(std::move(variants)), sites_(std::move(sites)) {}

  std::string site() const { return pick(sites_); }
  /// The type that passes this operand, or nothing if it is always forwarded.
  std::string way(Span operand) const;

private:
  std::string pick(llvm::ArrayRef<std::string> types) const;

  std::string selector_;
  std::vector<const Instance*> variants_;
  std::vector<std::string> sites_;
};

class Sites {
public:
  Sites(const Aspects& aspects, const JoinPoints& found) : aspects_(aspects), found_(found) {}

  /// Empty if the instances cannot be told apart.
  std::optional<Choice> declare(const JoinPoint& point);

  /// These go before the aspects, whose headers may hold join points.
  std::string declarations() const;
  /// These go after the aspects.
  std::string step_definitions() const;
  /// These go last, where every class is known.
  std::string type_tests() const;

  /// The names of the classes that must be given a label, by their closing braces.
  const std::map<TokenIndex, std::string>& labelled() const { return labelled_; }
  const SiteOrigins& origins() const { return origins_; }

private:
  std::optional<Choice> declare(const JoinPoint& point, Means means);
  std::optional<Choice> declare(const JoinPoint& point, Means means, bool exact_signatures);
  /// One whose ways serve every instantiation, if there is such a one.
  const Instance* any_instance(const JoinPoint& point);
  std::string declare_site(const JoinPoint& point, const Instance& instance,
                           const std::string& signature);
  /// `inner` is the site of the next level, if there is one.
  std::string declare_level(const JoinPoint& point, const Instance& instance,
                            const std::string& signature, llvm::ArrayRef<Step> level,
                            const std::string& inner);
  std::string declare_step(const Step& step);
  std::string base_of_part(const Step& step);
  void add(const std::string& name, const std::string& declaration);

  const Aspects& aspects_;
  const JoinPoints& found_;
  std::set<std::string> names_;
  std::map<TokenIndex, std::string> labelled_;
  SiteOrigins origins_;
  /// Altered copies of join points, which Choices point into.
  std::deque<JoinPoint> forwarding_;
  std::string declarations_;
  std::string step_definitions_;
};

} // namespace hpcweave::weaver
