/// Support for mpi.ah. Calls are collective unless they say otherwise.
///
///   HPCWEAVE_MPI_MESSAGE_BYTES       longer messages travel in pieces; by default 1 GiB
///   HPCWEAVE_MPI_STALEMATE_SECONDS   how long all ranks may wait for each other; by default 10
#pragma once

#include <hpcweave/reduction.hpp>
#include <hpcweave/store.hpp>

#include <functional>

namespace hpcweave::mpi {

/// This rank. The first call starts MPI, which ends when the program exits. Only rank 0 keeps its
/// standard output and error, and an exception that nothing catches ends the whole job.
Task task();
/// Whether other ranks run the caller's code too: it is on the main thread, and outside kernels
/// and `on_lead`. Not collective.
bool is_in_step();
/// Runs `effect` on rank 0, once all ranks have come this far. All get its errno, its
/// floating-point mode and its exception.
void on_lead(const std::function<void()>& effect);
/// Adds to the fingerprint that ranks compare; see detail/hand_over.hpp.
void hand_over(std::uint64_t digest, const char* file, unsigned line);

/// Posts the messages of the open step.
void start_exchange(Env& env);
/// Waits for them. Any threads may call it, any number of times.
void finish_exchange();

/// A range split by whether blocks wait for messages. Not collective.
class Overlap {
public:
  explicit Overlap(const BlockRange& blocks);

  const BlockRange& interior() const { return interior_; }
  const BlockRange& rim() const { return rim_; }

private:
  std::vector<Block*> sorted_;
  BlockRange interior_, rim_;
};

/// Merges the outcome of the open step, a kernel's exception included, and delivers the requests of
/// any plan that changed.
void agree(Env& env);
/// Moves blocks between ranks if their cost has drifted.
void balance(Env& env);
void merge(Reduction& reduction);
/// Sets each floating-point flag that is set on any rank.
void merge_floating_point_flags();

/// Makes a cell known on every rank. False on its owner, which reads it in place.
bool load_cell(const Store& store, const Block& block, Address address, void* value);
/// Keeps what `load_cell` has cached of `store`, at `old_version`, up to date.
void cell_was_set(const Store& store, std::uint64_t old_version, Address address,
                  const void* value);
void stream(const Store& store, const std::function<void(const Block&, ByteView)>& sink);

} // namespace hpcweave::mpi
