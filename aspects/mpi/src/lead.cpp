// Effects that happen once, on rank 0.
#include "channel.hpp"

#include <hpcweave/aspects/mpi.hpp>

namespace hpcweave::mpi {
namespace {

/// Remembers the first failure on rank 0, until all ranks can throw together.
class LeadFailure {
public:
  void attempt(const std::function<void()>& effect) {
    if (exception_) return;
    try {
      effect();
    } catch (const std::exception& error) {
      exception_ = std::current_exception();
      ByteWriter(message_).raw(
          std::as_bytes(std::span(error.what(), std::strlen(error.what()) + 1)));
    }
  }

  void share() {
    Bytes size;
    ByteWriter(size).value(message_.size());
    channel().broadcast(size, 0);
    message_.resize(ByteReader(size).value<std::size_t>());
    if (message_.empty()) return;
    channel().broadcast(message_, 0);
    if (exception_) std::rethrow_exception(exception_);
    throw Error(reinterpret_cast<const char*>(message_.data()));
  }

private:
  std::exception_ptr exception_;
  Bytes message_;
};

} // namespace

void on_lead(const std::function<void()>& effect) {
  channel().begin("an effect of the lead rank");
  LeadFailure failure;
  if (task().id == 0) failure.attempt(effect);
  failure.share();
}

void stream(const Store& store, const std::function<void(const Block&, ByteView)>& sink) {
  channel().begin("writing a field");
  const Env& env = store.env();
  LeadFailure failure;
  if (task().id == 0) {
    for (BlockId id = 0; id < env.block_count(); ++id) {
      const Block& block = env.block(id);
      const Bytes values = block.is_valid() ? store.save(block) : channel().receive(block.dm_tid);
      failure.attempt([&] { sink(block, values); });
    }
  } else {
    for (const Block* block : env.owned()) channel().send({0, store.save(*block)});
  }
  failure.share();
}

} // namespace hpcweave::mpi
