/// Collects the code of one function, and turns the names in it into registers and addresses.
#pragma once

#include "ptx/statement.hpp"

#include <unordered_map>

namespace hpcweave::simulator {

struct Symbol {
  enum Kind {
    in_register, ///< `value` is the slot.
    in_frame,    ///< `value` is the offset in the frame.
    at_address,  ///< `value` is the address within `space`.
  };
  Kind kind;
  Word value;
  Space space = Space::generic;
  /// The size of a variable in bytes, or the number of registers in a family such as `%r<9>`.
  Word size = 0;
  /// Whether any code or initial value names it.
  bool used = false;
};

/// The names that are visible, in nested scopes. The outermost is the module's.
class Symbols {
public:
  void open_scope() { scopes_.emplace_back(); }
  void close_scope() { scopes_.pop_back(); }
  void declare(std::string_view name, Symbol symbol);
  /// Declares `prefix` followed by each number below `count`, in the slots from `first`.
  void declare_family(std::string_view prefix, Slot first, Word count);
  /// Refuses the module if there is none.
  Symbol use(std::string_view name);
  /// Looks only at the module's names.
  const Symbol* find_outermost(std::string_view name) const;

private:
  struct Scope {
    std::unordered_map<std::string_view, Symbol> singles, families;
  };
  std::vector<Scope> scopes_{1};
};

class Builder {
public:
  Builder(Function& function, Symbols& symbols) : function_(function), symbols_(symbols) {}

  Function& function() { return function_; }
  void set_line(unsigned line) { line_ = line; }

  /// The reference holds until the next instruction is emitted.
  Instruction& emit(Handler handler, std::initializer_list<Slot> slots = {});
  /// Points the instruction that was emitted last at `label`, which may come later.
  void aim_at(std::string_view label);
  void define_label(std::string_view label);
  /// Resolves the labels.
  void finish();

  /// The first of `count` new registers.
  Slot allocate(Word count = 1);
  Slot literal(Word value);
  /// The carry flag of `add.cc` and its like.
  Slot carry();
  /// Both may emit instructions, as for `!p` or the address of a local variable.
  Slot source(const Operand& operand);
  Slot destination(const Operand& operand);

  struct Address {
    Space space;
    Slot base;
    std::int64_t offset;
  };
  /// Where `[operand]` is for an instruction that names `space`.
  Address address(const Operand& operand, Space space);
  /// The argument or result of a call that `operand` names.
  Area area(const Operand& operand);

private:
  Word address_of(const Symbol& variable);

  Function& function_;
  Symbols& symbols_;
  unsigned line_ = 0;
  std::optional<Slot> carry_;
  std::unordered_map<Word, Slot> literals_;
  std::unordered_map<std::string_view, std::size_t> labels_;
  std::vector<std::pair<std::size_t, std::string_view>> branches_;
  /// The size of each shared variable that the function names, by address.
  std::map<Word, Word> shared_;
};

} // namespace hpcweave::simulator
