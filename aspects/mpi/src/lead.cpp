// Effects that happen once, on rank 0, and values that come from there.
#include "channel.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/aspects/mpi/serial_code.hpp>

#include <filesystem>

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
    } catch (const std::filesystem::filesystem_error& error) {
      record(error.what(), error.code().value());
    } catch (const std::exception& error) {
      record(error.what(), 0);
    } catch (...) {
      record("rank 0 threw something other than a std::exception", 0);
    }
    errno_ = errno;
    Job::instance().in_effect = false;
  }

  void share() {
    Bytes bytes;
    ByteWriter(bytes).value(errno_);
    ByteWriter(bytes).raw(failure_);
    channel().announce(bytes, 0);
    if (exception_) std::rethrow_exception(exception_);

    ByteReader reader(bytes);
    errno = reader.value<int>();
    if (reader.done()) return;
    const int code = reader.value<int>();
    const auto* message = reinterpret_cast<const char*>(reader.raw(1).data());
    if (code == 0) throw Error(message);
    throw std::filesystem::filesystem_error(message, {code, std::generic_category()});
  }

private:
  void record(const char* message, int file_error) {
    exception_ = std::current_exception();
    ByteWriter(failure_).value(file_error);
    ByteWriter(failure_).raw(std::as_bytes(std::span(message, std::strlen(message) + 1)));
  }

  std::exception_ptr exception_;
  Bytes failure_;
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

void share(const char* what, void* bytes, std::size_t size) {
  if (!Job::in_step_with_others()) return;
  const int saved_errno = errno;
  auto* first = static_cast<std::byte*>(bytes);
  Bytes value(first, first + size);
  channel().begin(what);
  channel().broadcast(value, 0);
  std::ranges::copy(value, first);
  errno = saved_errno;
}

void share(const char* what, std::error_code& code) {
  int value = code.value();
  share(what, value);
  if (value != code.value())
    code = value == 0 ? std::error_code() : std::error_code(value, std::generic_category());
}

void stream(const Store& store, const std::function<void(const Block&, ByteView)>& sink) {
  detail::Alone::refuse("write a field to a file");
  channel().begin("writing a field");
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
