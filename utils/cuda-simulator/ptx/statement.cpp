#include "ptx/statement.hpp"

namespace hpcweave::simulator {
namespace {

Operand read_scalar(Lexer& lexer) {
  Operand operand;
  if (lexer.at_number()) {
    operand.value = lexer.take_number();
    return operand;
  }
  operand.kind = lexer.accept("!") ? Operand::negated : Operand::named;
  operand.name = lexer.take();
  if (lexer.accept("+") || lexer.peek() == "-") operand.value = lexer.take_number();
  return operand;
}

Operand read_list(Lexer& lexer, std::string_view closer) {
  Operand list;
  list.kind = Operand::list;
  while (!lexer.accept(closer)) {
    if (!list.items.empty()) lexer.expect(",");
    list.items.push_back(read_scalar(lexer));
  }
  return list;
}

Operand read_operand(Lexer& lexer) {
  if (lexer.accept("{")) return read_list(lexer, "}");
  if (lexer.accept("(")) return read_list(lexer, ")");
  if (lexer.accept("[")) {
    Operand address = read_scalar(lexer);
    address.kind = Operand::address;
    lexer.expect("]");
    return address;
  }
  Operand first = read_scalar(lexer);
  if (!lexer.accept("|")) return first;
  return {Operand::pair, {}, 0, {first, read_scalar(lexer)}};
}

} // namespace

std::optional<Type> Type::named(std::string_view name) {
  if (name == "pred") return of<bool>();
  if (name == "f32") return of<float>();
  if (name == "f64") return of<double>();
  if (!name.starts_with('b') && !name.starts_with('u') && !name.starts_with('s')) return {};
  unsigned bytes = 1;
  for (const std::string_view bits : {"8", "16", "32", "64"}) {
    if (name.substr(1) == bits)
      return Type{name[0] == 's' ? signed_integer : unsigned_integer, bytes};
    bytes *= 2;
  }
  return {};
}

Statement::Statement(std::string_view opcode, Lexer& lexer)
    : opcode_(opcode), name_(opcode.substr(0, opcode.find('.'))) {
  for (std::string_view rest = opcode.substr(name_.size()); !rest.empty();) {
    modifiers_.push_back(rest.substr(1, rest.find('.', 1) - 1));
    rest.remove_prefix(1 + modifiers_.back().size());
  }
  while (!lexer.accept(";")) {
    if (!operands_.empty()) lexer.expect(",");
    operands_.push_back(read_operand(lexer));
  }
}

bool Statement::is(std::string_view name) const { return name_ == name; }

bool Statement::take(std::string_view modifier) { return std::erase(modifiers_, modifier) > 0; }

std::optional<unsigned> Statement::take_any(std::initializer_list<std::string_view> choices) {
  for (const std::string_view& choice : choices)
    if (take(choice)) return &choice - choices.begin();
  return {};
}

unsigned Statement::take_one(std::initializer_list<std::string_view> choices) {
  if (const auto position = take_any(choices)) return *position;
  unsupported();
}

Type Statement::take_type() {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    if (const auto type = Type::named(*modifier)) {
      modifiers_.erase(modifier);
      return *type;
    }
  }
  unsupported();
}

bool Statement::has_floating_type() const {
  for (const std::string_view modifier : modifiers_)
    if (modifier == "f32" || modifier == "f64") return true;
  return false;
}

Space Statement::take_space() {
  const auto position = take_any({"global", "const", "shared", "local", "param"});
  return position ? Space(*position + unsigned(Space::global)) : Space::generic;
}

const std::vector<Operand>& Statement::operands(std::size_t count) const {
  if (operands_.size() != count)
    refuse("expected " + std::to_string(count) + " operands of", opcode_);
  return operands_;
}

void Statement::check_all_taken() const {
  if (!modifiers_.empty()) unsupported();
}

void Statement::unsupported() const { refuse("the simulator does not know", opcode_); }

} // namespace hpcweave::simulator
