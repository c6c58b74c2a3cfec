#include "ptx/builder.hpp"

#include "ptx/decode.hpp"

#include <charconv>

namespace hpcweave::simulator {

constexpr Word max_slots = Word(1) << 24;

void Symbols::declare(std::string_view name, Symbol symbol) {
  if (!scopes_.back().singles.emplace(name, symbol).second) refuse("a second declaration of", name);
}

void Symbols::declare_family(std::string_view prefix, Slot first, Word count) {
  const Symbol family{.kind = Symbol::in_register, .value = first, .size = count};
  if (!scopes_.back().families.emplace(prefix, family).second)
    refuse("a second declaration of", prefix);
}

Symbol Symbols::use(std::string_view name) {
  const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
  Word number = ~Word(0);
  std::from_chars(name.begin() + prefix.size(), name.end(), number);

  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto single = scope->singles.find(name); single != scope->singles.end()) {
      single->second.used = true;
      return single->second;
    }
    const auto family = scope->families.find(prefix);
    if (family != scope->families.end() && number < family->second.size)
      return {Symbol::in_register, family->second.value + number};
  }
  refuse("nothing is declared as", name);
}

const Symbol* Symbols::find_outermost(std::string_view name) const {
  const auto found = scopes_.front().singles.find(name);
  return found == scopes_.front().singles.end() ? nullptr : &found->second;
}

Instruction& Builder::emit(Handler handler, std::initializer_list<Slot> slots) {
  Instruction& instruction = function_.code.emplace_back();
  instruction.run = handler;
  instruction.line = line_;
  std::copy(slots.begin(), slots.end(), instruction.slots.begin());
  return instruction;
}

void Builder::aim_at(std::string_view label) {
  branches_.emplace_back(function_.code.size() - 1, label);
}

void Builder::define_label(std::string_view label) {
  if (!labels_.emplace(label, function_.code.size()).second) refuse("a second label", label);
}

void Builder::finish() {
  for (const auto& [position, label] : branches_) {
    const auto target = labels_.find(label);
    if (target == labels_.end()) refuse("the function has no label", label);
    function_.code[position].offset = std::int64_t(target->second - position);
  }
  for (const auto& [address, bytes] : shared_) function_.shared_bytes += bytes;
}

Slot Builder::allocate(Word count) {
  if (count > max_slots - function_.slot_count) refuse("too many registers in", function_.name);
  function_.slot_count += count;
  return function_.slot_count - count;
}

Slot Builder::literal(Word value) {
  const auto [entry, is_new] = literals_.try_emplace(value);
  if (is_new) function_.literals.emplace_back(entry->second = allocate(), value);
  return entry->second;
}

Slot Builder::carry() {
  if (!carry_) carry_ = allocate();
  return *carry_;
}

Word Builder::address_of(const Symbol& variable) {
  if (variable.space == Space::shared) shared_[variable.value] = variable.size;
  return variable.value;
}

Slot Builder::source(const Operand& operand) {
  if (operand.kind == Operand::number) return literal(operand.value);
  if (operand.kind != Operand::named && operand.kind != Operand::negated)
    refuse("expected a register, a variable or a number");
  const Symbol symbol = symbols_.use(operand.name);
  if (symbol.kind == Symbol::at_address) return literal(address_of(symbol) + operand.value);
  if (symbol.kind == Symbol::in_register && operand.kind == Operand::named)
    return destination(operand);

  const Slot result = allocate();
  if (symbol.kind == Symbol::in_frame)
    emit(on_words<2>(std::plus()), {result, frame_slot, literal(symbol.value + operand.value)});
  else
    emit(on_words<1>(std::bit_not()), {result, Slot(symbol.value)});
  return result;
}

Slot Builder::destination(const Operand& operand) {
  if (operand.kind != Operand::named || operand.value != 0) refuse("expected a register");
  if (operand.name == "_") return allocate();
  const Symbol symbol = symbols_.use(operand.name);
  if (symbol.kind != Symbol::in_register) refuse("expected a register, not", operand.name);
  return symbol.value;
}

Builder::Address Builder::address(const Operand& operand, Space space) {
  if (operand.kind != Operand::address) refuse("expected an address in brackets");
  const auto offset = std::int64_t(operand.value);
  if (operand.name.empty()) return {space, literal(0), offset};

  const Symbol symbol = symbols_.use(operand.name);
  if (symbol.kind == Symbol::in_register) {
    const bool is_in_frame = space == Space::parameter && !function_.is_kernel;
    return {is_in_frame ? Space::local : space, Slot(symbol.value), offset};
  }
  if (space != Space::generic && space != symbol.space)
    refuse("the instruction names another space than that of", operand.name);
  if (symbol.kind == Symbol::in_frame)
    return {Space::local, frame_slot, offset + std::int64_t(symbol.value)};
  return {symbol.space, literal(address_of(symbol)), offset};
}

Area Builder::area(const Operand& operand) {
  const Symbol symbol = symbols_.use(operand.name);
  if (symbol.kind != Symbol::in_frame || symbol.space != Space::parameter)
    refuse("expected a parameter, not", operand.name);
  return {std::uint32_t(symbol.value), std::uint32_t(symbol.size)};
}

} // namespace hpcweave::simulator
