/// Barriers, shuffles and votes. Each becomes two instructions: one makes the thread's offer and
/// waits for the others, and the next computes the thread's result from the `Meeting`.
#include "ptx/decode.hpp"

namespace hpcweave::simulator {
namespace {

using std::uint32_t;

template <Thread::State state> const Instruction* arrive(const Instruction& at, Thread& thread) {
  thread.offer = thread[at.slots[0]];
  thread.awaited = thread[at.slots[1]];
  return thread.stop_after(at, state);
}

template <class F> const Instruction* conclude(const Instruction& at, Thread& thread) {
  thread[at.slots[0]] = to_word(F()(thread));
  return &at + 1;
}
template <class F> constexpr Handler concluding(F) { return conclude<F>; }

constexpr Handler nothing = concluding([](Thread&) { return garbage; });
constexpr Handler count_votes = concluding([](Thread& t) { return t.meeting.votes; });
constexpr Handler any_votes = concluding([](Thread& t) { return t.meeting.votes > 0; });
constexpr Handler all_vote =
    concluding([](Thread& t) { return t.meeting.votes == t.meeting.size; });
constexpr Handler all_agree =
    concluding([](Thread& t) { return t.meeting.votes % t.meeting.size == 0; });

/// The lanes that took part and offered `value`.
template <class T> uint32_t lanes_offering(const Meeting& meeting, T value) {
  uint32_t lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    lanes |= uint32_t(from_word<T>(meeting.offers[lane]) == value) << lane;
  return lanes & meeting.lanes;
}

constexpr Handler ballot = concluding([](Thread& t) { return lanes_offering(t.meeting, true); });

enum class Shuffle { up, down, butterfly, index };

/// The slots are the result, whether its lane was in range, the lane's operand, and its limits.
template <Shuffle mode> const Instruction* shuffle(const Instruction& at, Thread& thread) {
  const int lane = int(thread.lane()), b = int(thread[at.slots[2]] % warp_size);
  const int clamp = int(thread[at.slots[3]] % warp_size);
  const int segment = int((thread[at.slots[3]] >> 8) % warp_size);
  const int bound = (lane & segment) | (clamp & ~segment);
  const int from = mode == Shuffle::up          ? lane - b
                   : mode == Shuffle::down      ? lane + b
                   : mode == Shuffle::butterfly ? lane ^ b
                                                : (lane & segment) | (b & ~segment);
  const bool in_range = mode == Shuffle::up ? from >= bound : from <= bound;
  thread[at.slots[0]] = thread.meeting.offers[in_range ? from : lane];
  thread[at.slots[1]] = in_range;
  return &at + 1;
}

template <class F> Handler reducing(Type type, F) {
  return for_type(Types<uint32_t, std::int32_t>(), type, []<class T>(T) {
    return concluding([](Thread& thread) {
      T result = T(thread.offer);
      for (unsigned lane = 0; lane < warp_size; ++lane)
        if (lane != thread.lane() && (thread.meeting.lanes >> lane & 1))
          result = F()(result, T(thread.meeting.offers[lane]));
      return result;
    });
  });
}

Handler reduction(Statement& s, Type type) {
  if (s.take("add")) return reducing(type, std::plus<Word>());
  if (s.take("and")) return reducing(type, std::bit_and());
  if (s.take("or")) return reducing(type, std::bit_or());
  if (s.take("xor")) return reducing(type, std::bit_xor());
  if (s.take("min")) return reducing(type, [](auto a, auto b) { return std::min(a, b); });
  if (s.take("max")) return reducing(type, [](auto a, auto b) { return std::max(a, b); });
  return nullptr;
}

void emit_warp_arrival(Builder& builder, Slot offer, const Operand& mask) {
  builder.emit(arrive<Thread::State::at_warp_meeting>, {offer, builder.source(mask)});
}

void decode_barrier(Statement& statement, Builder& builder) {
  const Slot no_offer = builder.literal(0);
  if (statement.take("warp")) {
    statement.take_one({"sync"});
    emit_warp_arrival(builder, no_offer, statement.operands(1)[0]);
    builder.emit(nothing, {builder.allocate()});
    return;
  }
  statement.take("cta");
  const bool must_be_aligned = statement.take("aligned") || statement.is("bar");
  const bool reduces = statement.take_one({"sync", "red"});
  const auto& operands = statement.operands(reduces ? 3 : 1);
  builder
      .emit(arrive<Thread::State::at_barrier>,
            {reduces ? builder.source(operands[2]) : no_offer, builder.source(operands[reduces])})
      .offset = must_be_aligned;
  if (reduces) {
    statement.take_type();
    builder.emit(
        std::array{count_votes, all_vote, any_votes}[statement.take_one({"popc", "and", "or"})],
        {builder.destination(operands[0])});
  } else {
    builder.emit(nothing, {builder.allocate()});
  }
}

void decode_shuffle(Statement& statement, Builder& builder) {
  constexpr std::array handlers{shuffle<Shuffle::up>, shuffle<Shuffle::down>,
                                shuffle<Shuffle::butterfly>, shuffle<Shuffle::index>};
  statement.take_one({"sync"});
  statement.take_one({"b32"});
  const auto& operands = statement.operands(5);
  const bool is_pair = operands[0].kind == Operand::pair;
  const Slot lane = builder.source(operands[2]), limits = builder.source(operands[3]);
  emit_warp_arrival(builder, builder.source(operands[1]), operands[4]);
  builder.emit(handlers[statement.take_one({"up", "down", "bfly", "idx"})],
               {builder.destination(is_pair ? operands[0].items[0] : operands[0]),
                is_pair ? builder.destination(operands[0].items[1]) : builder.allocate(), lane,
                limits});
}

/// For those of the form `name.sync result, offer, mask`.
void decode_poll(Statement& statement, Builder& builder) {
  statement.take_one({"sync"});
  const Type type = statement.take_type();
  Handler handler = nullptr;
  if (statement.is("vote"))
    handler = std::array{all_vote, any_votes, all_agree,
                         ballot}[statement.take_one({"all", "any", "uni", "ballot"})];
  else if (statement.is("redux"))
    handler = reduction(statement, type);
  else if (statement.take("any"))
    handler = for_type(Types<uint32_t, Word>(), type, []<class T>(T) {
      return concluding([](Thread& t) { return lanes_offering(t.meeting, T(t.offer)); });
    });
  if (!handler) statement.unsupported();
  const auto& operands = statement.operands(3);
  emit_warp_arrival(builder, builder.source(operands[1]), operands[2]);
  builder.emit(handler, {builder.destination(operands[0])});
}

/// No lanes are in step here, which CUDA allows.
void decode_activemask(Statement& statement, Builder& builder) {
  statement.take_one({"b32"});
  emit_operation(statement, builder, {concluding([](Thread& t) { return 1u << t.lane(); }), 0});
}

} // namespace

bool decode_collective(Statement& statement, Builder& builder) {
  if (statement.is("bar") || statement.is("barrier"))
    decode_barrier(statement, builder);
  else if (statement.is("shfl"))
    decode_shuffle(statement, builder);
  else if (statement.is("vote") || statement.is("match") || statement.is("redux"))
    decode_poll(statement, builder);
  else if (statement.is("activemask"))
    decode_activemask(statement, builder);
  else
    return false;
  return true;
}

} // namespace hpcweave::simulator
