/// Hands each statement to its family's decoder, and decodes guards, branches and calls itself.
#include "ptx/decode.hpp"

#include "machine/error.hpp"

namespace hpcweave::simulator {
namespace {

template <bool value> const Instruction* jump_if(const Instruction& at, Thread& thread) {
  return &at + (from_word<bool>(thread[at.slots[0]]) == value ? at.offset : 1);
}
const Instruction* jump(const Instruction& at, Thread&) { return &at + at.offset; }

const Instruction* call(const Instruction& at, Thread& thread) {
  return thread.call(at, thread[at.slots[0]]);
}
const Instruction* leave(const Instruction& at, Thread& thread) { return thread.leave(at); }

template <Thread::State state> const Instruction* stop(const Instruction& at, Thread& thread) {
  return thread.stop_after(at, state);
}

const Instruction* trap(const Instruction&, Thread&) { throw Error{Result::launch_failed, "trap"}; }

/// `call (result), callee, (arguments), prototype`, where only the callee must be there.
void decode_call(const Statement& statement, Builder& builder) {
  std::span operands = statement.operands();
  Call site;
  if (!operands.empty() && operands[0].items.size() == 1) {
    site.result = builder.area(operands[0].items[0]);
    operands = operands.subspan(1);
  }
  if (operands.empty()) statement.unsupported();
  if (operands.size() > 1)
    for (const Operand& argument : operands[1].items)
      site.parameters.push_back(builder.area(argument));

  auto& calls = builder.function().calls;
  builder.emit(call, {builder.source(operands[0])}).offset = std::ssize(calls);
  calls.push_back(std::move(site));
}

bool decode_control(Statement& statement, Builder& builder) {
  if (statement.is("call"))
    decode_call(statement, builder);
  else if (statement.is("ret"))
    builder.emit(leave);
  else if (statement.is("exit"))
    builder.emit(stop<Thread::State::exited>);
  else if (statement.is("trap"))
    builder.emit(trap);
  else if (statement.is("nanosleep") && statement.take("u32"))
    builder.emit(stop<Thread::State::ready>);
  else
    return false;
  statement.take("uni");
  return true;
}

void decode_unguarded(Statement& statement, Builder& builder) {
  for (const auto decoder : {decode_move, decode_access, decode_control, decode_collective,
                             decode_floating, decode_integer})
    if (decoder(statement, builder)) return;
  statement.unsupported();
}

} // namespace

void decode(Statement& statement, std::optional<Guard> guard, Builder& builder) {
  if (statement.is("bra")) {
    statement.take("uni");
    if (guard)
      builder.emit(guard->runs_if ? jump_if<true> : jump_if<false>, {guard->predicate});
    else
      builder.emit(jump);
    builder.aim_at(statement.operands(1)[0].name);
  } else if (guard) {
    auto& code = builder.function().code;
    const std::int64_t start = std::ssize(code);
    builder.emit(guard->runs_if ? jump_if<false> : jump_if<true>, {guard->predicate});
    decode_unguarded(statement, builder);
    code[start].offset = std::ssize(code) - start;
  } else {
    decode_unguarded(statement, builder);
  }
  statement.check_all_taken();
}

void decode_end(Builder& builder) { builder.emit(leave); }

void emit_operation(const Statement& statement, Builder& builder, Operation operation,
                    std::optional<Slot> extra) {
  if (!operation.handler) statement.unsupported();
  const auto& operands = statement.operands(1 + operation.arity);
  decltype(Instruction::slots) slots = {builder.destination(operands[0])};
  for (unsigned i = 1; i <= operation.arity; ++i) slots[i] = builder.source(operands[i]);
  if (extra) slots[1 + operation.arity] = *extra;
  builder.emit(operation.handler).slots = slots;
}

} // namespace hpcweave::simulator
