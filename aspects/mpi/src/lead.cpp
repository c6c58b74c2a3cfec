// Effects that happen once, on rank 0.
#include "channel.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/layer/identity.hpp>

#include <cfenv>

namespace hpcweave::mpi {
namespace {

/// Remembers how rank 0 first failed, until all ranks can throw together.
class LeadOutcome {
public:
  void attempt(const std::function<void()>& effect) {
    if (exception_) return;
    Job::instance().in_effect = true;
    try {
      effect();
    } catch (...) {
      exception_ = std::current_exception();
    }
    errno_ = errno;
    Job::instance().in_effect = false;
  }

  void share() {
    Bytes bytes;
    femode_t mode{};
    fegetmode(&mode);
    ByteWriter(bytes).value(errno_);
    ByteWriter(bytes).value(mode);
    if (exception_) ByteWriter(bytes).raw(detail::pack_exception(exception_));
    channel().announce(bytes, 0);
    if (exception_) std::rethrow_exception(exception_);

    ByteReader reader(bytes);
    errno = reader.value<int>();
    mode = reader.value<femode_t>();
    fesetmode(&mode);
    if (!reader.done()) detail::throw_packed(reader.rest());
  }

private:
  std::exception_ptr exception_;
  int errno_ = 0;
};

} // namespace

void on_lead(const std::function<void()>& effect) {
  if (!Job::in_step_with_others()) return effect();
  channel().begin("an effect of the lead rank");
  channel().meet();
  LeadOutcome outcome;
  if (task().id == 0) outcome.attempt(effect);
  outcome.share();
}

void stream(const Store& store, const std::function<void(const Block&, ByteView)>& sink) {
  detail::Alone::refuse("write a field to a file");
  channel().verify();
  channel().begin("writing a field", identity_of(store));
  const Env& env = store.env();
  LeadOutcome outcome;
  if (task().id == 0) {
    for (BlockId id = 0; id < env.block_count(); ++id) {
      const Block& block = env.block(id);
      const Bytes values = block.is_valid() ? store.save(block) : channel().receive(block.dm_tid);
      outcome.attempt([&] { sink(block, values); });
    }
  } else {
    for (const Block* block : env.owned()) channel().send({0, store.save(*block)});
  }
  outcome.share();
}

} // namespace hpcweave::mpi
