/// What moves values between registers: `mov`, `selp`, and the conversions of addresses.
#include "ptx/decode.hpp"

namespace hpcweave::simulator {
namespace {

constexpr Operation copy{on_words<1>([](Word a) { return a; }), 1};

Extent thread_index(const Thread& thread) { return thread.index(); }
Extent block_shape(const Thread& thread) { return thread.block().launch->block; }
Extent block_index(const Thread& thread) { return thread.block().index; }
Extent grid_shape(const Thread& thread) { return thread.block().launch->grid; }

template <auto extent, auto axis>
const Instruction* read_axis(const Instruction& at, Thread& thread) {
  thread[at.slots[0]] = extent(thread).*axis;
  return &at + 1;
}

template <auto extent> Handler axis_reader(std::string_view name) {
  if (name.ends_with(".x")) return read_axis<extent, &Extent::x>;
  if (name.ends_with(".y")) return read_axis<extent, &Extent::y>;
  return name.ends_with(".z") ? read_axis<extent, &Extent::z> : nullptr;
}

template <class F> const Instruction* read_of_lane(const Instruction& at, Thread& thread) {
  thread[at.slots[0]] = F()(thread.lane());
  return &at + 1;
}
template <class F> Handler of_lane(F) { return read_of_lane<F>; }

/// Null unless `name` is a special register that we know.
Handler special_register_reader(std::string_view name) {
  if (name.starts_with("%tid.")) return axis_reader<thread_index>(name);
  if (name.starts_with("%ntid.")) return axis_reader<block_shape>(name);
  if (name.starts_with("%ctaid.")) return axis_reader<block_index>(name);
  if (name.starts_with("%nctaid.")) return axis_reader<grid_shape>(name);
  if (name == "WARP_SZ") return of_lane([](unsigned) { return warp_size; });
  if (name == "%laneid") return of_lane([](unsigned lane) { return lane; });
  if (name == "%lanemask_eq") return of_lane([](unsigned lane) { return 1u << lane; });
  if (name == "%lanemask_lt") return of_lane([](unsigned lane) { return ~(~0u << lane); });
  if (name == "%lanemask_le") return of_lane([](unsigned lane) { return ~(~1u << lane); });
  if (name == "%lanemask_gt") return of_lane([](unsigned lane) { return ~1u << lane; });
  if (name == "%lanemask_ge") return of_lane([](unsigned lane) { return ~0u << lane; });
  return nullptr;
}

/// The bits of each part, when a value of `type` is split into `parts`.
unsigned part_width(const Statement& statement, Type type, const Operand& parts) {
  if (parts.items.size() != 2 && parts.items.size() != 4) statement.unsupported();
  return 8 * type.bytes / parts.items.size();
}

void decode_mov(Statement& statement, Builder& builder) {
  const Type type = statement.take_type();
  const Operand &to = statement.operands(2)[0], &from = statement.operands(2)[1];
  if (const Handler reader = special_register_reader(from.name)) {
    builder.emit(reader, {builder.destination(to)});
  } else if (to.kind == Operand::list) {
    const unsigned width = part_width(statement, type, to);
    for (unsigned i = 0; i < to.items.size(); ++i)
      builder.emit(
          on_words<2>([](Word whole, Word position) { return whole >> position; }),
          {builder.destination(to.items[i]), builder.source(from), builder.literal(i * width)});
  } else if (from.kind == Operand::list) {
    const unsigned width = part_width(statement, type, from);
    const auto append = [](Word low, Word part, Word position) {
      return (low & ~(~Word(0) << position)) | part << position;
    };
    const Slot whole = builder.destination(to);
    for (unsigned i = 0; i < from.items.size(); ++i)
      builder.emit(on_words<3>(append),
                   {whole, whole, builder.source(from.items[i]), builder.literal(i * width)});
  } else {
    emit_operation(statement, builder, copy);
  }
}

void decode_cvta(Statement& statement, Builder& builder) {
  const Word window = address_map::window(statement.take_space());
  const Slot distance = builder.literal(statement.take("to") ? -window : window);
  statement.take_one({"u64"});
  emit_operation(statement, builder, {on_words<2>(std::plus()), 1}, distance);
}

void decode_isspacep(Statement& statement, Builder& builder) {
  const Space space = statement.take_space();
  if (space == Space::generic || space == Space::constant) statement.unsupported();
  const auto is_in = [](Word address, Word space) {
    const Space named = address_map::space_of(address);
    return (named == Space::generic ? Space::global : named) == Space(space);
  };
  emit_operation(statement, builder, {on_words<2>(is_in), 1}, builder.literal(Word(space)));
}

void decode_selp(Statement& statement, Builder& builder) {
  statement.take_type();
  const auto select = [](Word a, Word b, Word first) { return from_word<bool>(first) ? a : b; };
  emit_operation(statement, builder, {on_words<3>(select), 3});
}

} // namespace

bool decode_move(Statement& statement, Builder& builder) {
  if (statement.is("mov"))
    decode_mov(statement, builder);
  else if (statement.is("selp"))
    decode_selp(statement, builder);
  else if (statement.is("cvta"))
    decode_cvta(statement, builder);
  else if (statement.is("isspacep"))
    decode_isspacep(statement, builder);
  else
    return false;
  return true;
}

} // namespace hpcweave::simulator
