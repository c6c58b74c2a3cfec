// Pages that a kernel needs at once. Its rank asks their owner, which answers whenever it is itself
// waiting: for a page, or for the agreement that ends every attempt that reads anywhere. Until then
// the owner's old values stay as they are.
#include "lending.hpp"

#include "channel.hpp"

namespace hpcweave::mpi {
namespace {

struct Request {
  std::size_t env, store;
  Index block, page;
  std::size_t bytes;
};

/// Attempts that have read anywhere. A rank may be in the next while another has yet to leave one.
unsigned attempts = 0;

template <class T> std::size_t index_in(const std::vector<T*>& all, const T& one) {
  return std::ranges::find(all, &one) - all.begin();
}

Bytes answer(ByteView question) {
  const auto request = ByteReader(question).value<Request>();
  const Env& env = *Env::all().at(request.env);
  Bytes values(request.bytes);
  env.stores().at(request.store)->save_page(env.block(request.block), request.page, values.data());
  return values;
}

} // namespace

void fetch_page(const Store& store, const Block& block, Index page, std::span<std::byte> values) {
  const std::lock_guard lock(channel().mutex());
  Bytes question;
  ByteWriter(question).value(Request{index_in(Env::all(), store.env()),
                                     index_in(store.env().stores(), store), block.id, page,
                                     values.size()});
  channel().answer_with(answer, attempts);
  channel().ask(block.dm_tid, question, values);
}

Lending::Lending() { channel().answer_with(answer, attempts); }

Lending::~Lending() {
  channel().answer_with(nullptr, 0);
  ++attempts;
}

} // namespace hpcweave::mpi
