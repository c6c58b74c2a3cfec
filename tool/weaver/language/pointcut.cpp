#include "weaver/language/pointcut.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hpcweave::weaver {
namespace {

using Kind = Pointcut::Kind;

constexpr std::pair<llvm::StringLiteral, Kind> functions[] = {
    {"args", Kind::args},
    {"base", Kind::base},
    {"call", Kind::call},
    {"cflow", Kind::cflow},
    {"construction", Kind::construction},
    {"derived", Kind::derived},
    {"destruction", Kind::destruction},
    {"detachable", Kind::detachable},
    {"everywhere", Kind::everywhere},
    {"execution", Kind::execution},
    {"loop", Kind::loop},
    {"matcher", Kind::matcher},
    {"result", Kind::result},
    {"self_contained", Kind::self_contained},
    {"target", Kind::target},
    {"that", Kind::that},
    {"within", Kind::within},
};

Kind kind_of_function(llvm::StringRef name) {
  for (const auto& [known, kind] : functions)
    if (name == known) return kind;
  return Kind::reference;
}

class PointcutParser {
public:
  explicit PointcutParser(Cursor& in) : in_(in) {}

  Pointcut parse() {
    return parse_chain(Kind::any_of, "||", [this] {
      return parse_chain(Kind::all_of, "&&", [this] { return parse_unary(); });
    });
  }

private:
  Pointcut start(Kind kind) const { return {kind, in_.place(), {}, {}, {}}; }

  template <class Operand> Pointcut parse_chain(Kind kind, llvm::StringRef joint, Operand operand) {
    Pointcut chain = start(kind);
    do chain.operands.push_back(operand());
    while (in_.accept(joint));
    if (chain.operands.size() > 1) return chain;
    return std::move(chain.operands.front());
  }

  Pointcut parse_unary() {
    const llvm::SaveAndRestore restore(depth_, depth_ + 1);
    if (depth_ > max_nesting)
      in_.fail("the pointcut nests deeper than " + llvm::Twine(max_nesting));

    Pointcut node = start(Kind::negation);
    if (in_.accept("!")) {
      node.operands.push_back(parse_unary());
    } else if (in_.accept("(")) {
      node = parse();
      in_.expect(")");
    } else if (in_.at(Word::Kind::string)) {
      node.text = in_.expect_strings("a match expression");
      node.kind = node.text == "..." ? Kind::more_arguments : Kind::pattern;
      if (node.kind == Kind::pattern)
        node.pattern = std::make_shared<Pattern>(parse_pattern(node.text, node.place));
    } else {
      node.text = in_.expect_qualified_name("a pointcut");
      node.kind = in_.at("(") ? kind_of_function(node.text) : Kind::variable;
      if (node.kind != Kind::variable) parse_operands(node);
    }
    return node;
  }

  void parse_operands(Pointcut& node) {
    if (node.kind == Kind::matcher) {
      node.text = text_of(in_.take_group());
      if (llvm::count(node.text, '(') > max_nesting)
        throw SyntaxError{node.place,
                          "the matcher has more than " + std::to_string(max_nesting) + " parts"};
      return;
    }
    in_.expect("(");
    if (!in_.at(")")) {
      do node.operands.push_back(parse());
      while (in_.accept(","));
    }
    in_.expect(")");
    if (node.kind == Kind::reference || node.kind == Kind::args) return;
    const bool takes_one = node.kind != Kind::everywhere && node.kind != Kind::self_contained &&
                           node.kind != Kind::detachable;
    if (node.operands.size() != static_cast<size_t>(takes_one))
      throw SyntaxError{node.place,
                        "'" + node.text + "' takes " + (takes_one ? "one operand" : "no operand")};
  }

  Cursor& in_;
  int depth_ = 0;
};

bool may_name(const Pointcut& pointcut, llvm::StringRef name) {
  const auto may = [&](const Pointcut& operand) { return may_name(operand, name); };
  if (pointcut.kind == Kind::all_of) return llvm::all_of(pointcut.operands, may);
  if (pointcut.kind == Kind::any_of) return llvm::any_of(pointcut.operands, may);
  if (pointcut.kind != Kind::pattern || !pointcut.pattern->function) return true;
  const NamePart& last = pointcut.pattern->function->name.back();
  return last.converts_to ? name.starts_with("operator ") : fits_glob(last.text, name);
}

} // namespace

bool Pointcut::mentions(Kind wanted) const {
  return kind == wanted ||
         llvm::any_of(operands, [&](const Pointcut& operand) { return operand.mentions(wanted); });
}

std::string Pointcut::spelling() const {
  std::vector<std::string> parts;
  parts.reserve(operands.size());
  for (const Pointcut& operand : operands) parts.push_back(operand.spelling());
  switch (kind) {
  case Kind::all_of: return "(" + llvm::join(parts, " && ") + ")";
  case Kind::any_of: return "(" + llvm::join(parts, " || ") + ")";
  case Kind::negation: return "!" + parts.front();
  case Kind::pattern:
  case Kind::more_arguments: return '"' + text + '"';
  case Kind::matcher: return "matcher(" + text + ")";
  case Kind::variable: return text;
  default: return text + "(" + llvm::join(parts, ", ") + ")";
  }
}

Pointcut parse_pointcut(Cursor& in) { return PointcutParser(in).parse(); }

bool is_predefined_pointcut(llvm::StringRef name) {
  return kind_of_function(name) != Kind::reference;
}

std::optional<Kind> kind_unless_hidden(const Pointcut& use) {
  static constexpr std::pair<llvm::StringLiteral, Kind> known[] = {
      {"builtin", Kind::builtin}, {"get", Kind::get}, {"ref", Kind::ref}, {"set", Kind::set}};
  if (use.text == "member" || use.text == "alias")
    throw SyntaxError{use.place, "AspectC++'s '" + use.text + "' pointcut is not supported"};
  for (const auto& [name, kind] : known) {
    if (use.text != name) continue;
    if (use.operands.size() != 1)
      throw SyntaxError{use.place, "'" + use.text + "' takes one operand"};
    return kind;
  }
  const llvm::StringRef name = use.text;
  if (use.operands.empty() &&
      (name.starts_with("gnu::") || name.starts_with("clang::") ||
       llvm::is_contained({"deprecated", "maybe_unused", "nodiscard", "noreturn"}, name)))
    return Kind::attribute;
  return std::nullopt;
}

bool may_select(const Pointcut& pointcut, Kind kind, llvm::StringRef name) {
  const auto may = [&](const Pointcut& operand) { return may_select(operand, kind, name); };
  switch (pointcut.kind) {
  case Kind::all_of: return llvm::all_of(pointcut.operands, may);
  case Kind::any_of: return llvm::any_of(pointcut.operands, may);
  case Kind::call:
  case Kind::execution:
  case Kind::construction:
  case Kind::destruction:
  case Kind::builtin:
  case Kind::get:
  case Kind::set:
  case Kind::ref:
  case Kind::loop: return pointcut.kind == kind && may_name(pointcut.operands.front(), name);
  default: return true;
  }
}

} // namespace hpcweave::weaver
