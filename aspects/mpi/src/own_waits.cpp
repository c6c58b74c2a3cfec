#include "own_waits.hpp"

#include "stand_ins.hpp"

#include <numeric>
#include <unordered_map>

namespace hpcweave::mpi {

bool is_programs(MPI_Comm communicator) {
  if (!is_in_step() || communicator == Job::instance().communicator()) return false;
  weaving::read_large_containers_again();
  return true;
}

Peers in_job(int rank, MPI_Comm communicator) {
  int is_inter = 0, size = 0;
  if (task().id != 0 || rank == MPI_PROC_NULL) return {};
  if (rank != MPI_ANY_SOURCE && communicator == MPI_COMM_WORLD) return {rank};
  MPI_Group group = MPI_GROUP_NULL, world = MPI_GROUP_NULL;
  MPI_Comm_test_inter(communicator, &is_inter);
  (is_inter ? MPI_Comm_remote_group : MPI_Comm_group)(communicator, &group);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_size(group, &size);
  Peers own(rank == MPI_ANY_SOURCE ? size : 1), ranks(own.size());
  std::iota(own.begin(), own.end(), rank == MPI_ANY_SOURCE ? 0 : rank);
  MPI_Group_translate_ranks(group, int(own.size()), own.data(), world, ranks.data());
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  std::erase(ranks, 0);
  return ranks;
}

namespace {

/// Empty if it could be one of several.
Peers peer_of(int rank, MPI_Comm communicator) {
  Peers ranks = in_job(rank, communicator);
  return ranks.size() == 1 ? ranks : Peers();
}

/// On the lead, of the requests that it has started. A handle is used again, so few pile up.
std::unordered_map<MPI_Request, int>& peers() {
  static auto* const known = new std::unordered_map<MPI_Request, int>;
  return *known;
}

int note_peer(int code, const MPI_Request* request, int rank, MPI_Comm communicator) {
  if (code != MPI_SUCCESS || !is_programs(communicator)) return code;
  peers().erase(*request);
  for (const int peer : peer_of(rank, communicator)) peers()[*request] = peer;
  return code;
}

Peers peers_of(const MPI_Request* requests, int count) {
  Peers ranks;
  for (MPI_Request request : std::span(requests, peers().empty() ? 0 : count)) {
    int is_done = 1;
    const auto peer = peers().find(request);
    if (peer != peers().end()) MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
    if (!is_done) ranks.push_back(peer->second);
  }
  return ranks;
}

/// Until a message can be received without waiting for its sender to start it.
int await_message(int source, int tag, MPI_Comm communicator) {
  if (!is_programs(communicator)) return MPI_SUCCESS;
  Peers sender = peer_of(source, communicator);
  return poll([&](int* arrived) {
    const int code =
        HPCWEAVE_REAL(MPI_Iprobe)(source, tag, communicator, arrived, MPI_STATUS_IGNORE);
    return after_test(code, *arrived, [&] { return sender; }, true);
  });
}

/// For a call that has started `request` and returned `code`.
int await(int code, MPI_Request& request) {
  return code == MPI_SUCCESS ? PMPI_Wait(&request, MPI_STATUS_IGNORE) : code;
}

int unattended(const std::function<int()>& call) {
  weaving::read_large_containers_again();
  return is_in_step() ? channel().relay().leave_for(call) : call();
}

} // namespace
} // namespace hpcweave::mpi

using namespace hpcweave::mpi;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.
/// For a call that has no form which could be polled.
#define HPCWEAVE_UNATTENDED(name, parameters, arguments)                                           \
  HPCWEAVE_STAND_IN(name, parameters, arguments) {                                                 \
    return unattended([&] { return HPCWEAVE_REAL(name) arguments; });                              \
  }

#define HPCWEAVE_SENDS(blocking, starting)                                                         \
  HPCWEAVE_STAND_IN(starting,                                                                      \
                    (const void* data, int count, MPI_Datatype type, int to, int tag,              \
                     MPI_Comm communicator, MPI_Request* request),                                 \
                    (data, count, type, to, tag, communicator, request)) {                         \
    return note_peer(HPCWEAVE_REAL(starting)(data, count, type, to, tag, communicator, request),   \
                     request, to, communicator);                                                   \
  }                                                                                                \
  HPCWEAVE_STAND_IN(                                                                               \
      blocking,                                                                                    \
      (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm communicator),    \
      (data, count, type, to, tag, communicator)) {                                                \
    if (!is_programs(communicator))                                                                \
      return HPCWEAVE_REAL(blocking)(data, count, type, to, tag, communicator);                    \
    MPI_Request request = MPI_REQUEST_NULL;                                                        \
    return await(P##starting(data, count, type, to, tag, communicator, &request), request);        \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

HPCWEAVE_SENDS(MPI_Send, MPI_Isend)
HPCWEAVE_SENDS(MPI_Ssend, MPI_Issend)

HPCWEAVE_STAND_IN(MPI_Irecv,
                  (void* data, int count, MPI_Datatype type, int source, int tag,
                   MPI_Comm communicator, MPI_Request* request),
                  (data, count, type, source, tag, communicator, request)) {
  return note_peer(HPCWEAVE_REAL(MPI_Irecv)(data, count, type, source, tag, communicator, request),
                   request, source, communicator);
}

HPCWEAVE_STAND_IN(MPI_Recv,
                  (void* data, int count, MPI_Datatype type, int source, int tag,
                   MPI_Comm communicator, MPI_Status* status),
                  (data, count, type, source, tag, communicator, status)) {
  await_message(source, tag, communicator);
  return HPCWEAVE_REAL(MPI_Recv)(data, count, type, source, tag, communicator, status);
}

HPCWEAVE_STAND_IN(MPI_Probe, (int source, int tag, MPI_Comm communicator, MPI_Status* status),
                  (source, tag, communicator, status)) {
  await_message(source, tag, communicator);
  return HPCWEAVE_REAL(MPI_Probe)(source, tag, communicator, status);
}

HPCWEAVE_STAND_IN(MPI_Mprobe,
                  (int source, int tag, MPI_Comm communicator, MPI_Message* message,
                   MPI_Status* status),
                  (source, tag, communicator, message, status)) {
  await_message(source, tag, communicator);
  return HPCWEAVE_REAL(MPI_Mprobe)(source, tag, communicator, message, status);
}

HPCWEAVE_STAND_IN(MPI_Iprobe,
                  (int source, int tag, MPI_Comm communicator, int* arrived, MPI_Status* status),
                  (source, tag, communicator, arrived, status)) {
  const int code = HPCWEAVE_REAL(MPI_Iprobe)(source, tag, communicator, arrived, status);
  if (!is_programs(communicator)) return code;
  return after_test(code, *arrived, [&] { return peer_of(source, communicator); });
}

HPCWEAVE_STAND_IN(MPI_Sendrecv,
                  (const void* in, int in_count, MPI_Datatype in_type, int to, int in_tag,
                   void* out, int out_count, MPI_Datatype out_type, int source, int out_tag,
                   MPI_Comm communicator, MPI_Status* status),
                  (in, in_count, in_type, to, in_tag, out, out_count, out_type, source, out_tag,
                   communicator, status)) {
  MPI_Request sending = MPI_REQUEST_NULL;
  const int code = PMPI_Isend(in, in_count, in_type, to, in_tag, communicator, &sending);
  if (code != MPI_SUCCESS) return code;
  return await(PMPI_Recv(out, out_count, out_type, source, out_tag, communicator, status), sending);
}

HPCWEAVE_STAND_IN(MPI_Sendrecv_replace,
                  (void* data, int count, MPI_Datatype type, int to, int in_tag, int source,
                   int out_tag, MPI_Comm communicator, MPI_Status* status),
                  (data, count, type, to, in_tag, source, out_tag, communicator, status)) {
  int room = 0, size = 0;
  MPI_Pack_size(count, type, communicator, &room);
  hpcweave::Bytes packed(room + 1);
  MPI_Pack(data, count, type, packed.data(), room, &size, communicator);
  return PMPI_Sendrecv(packed.data(), size, MPI_PACKED, to, in_tag, data, count, type, source,
                       out_tag, communicator, status);
}

HPCWEAVE_STAND_IN(MPI_Test, (MPI_Request * request, int* is_done, MPI_Status* status),
                  (request, is_done, status)) {
  const int code = HPCWEAVE_REAL(MPI_Test)(request, is_done, status);
  return after_test(code, *is_done, [&] { return peers_of(request, 1); });
}

HPCWEAVE_STAND_IN(MPI_Testall,
                  (int count, MPI_Request requests[], int* is_done, MPI_Status statuses[]),
                  (count, requests, is_done, statuses)) {
  const int code = HPCWEAVE_REAL(MPI_Testall)(count, requests, is_done, statuses);
  if (is_in_step() && channel().owns(requests)) return code;
  return after_test(code, *is_done, [&] { return peers_of(requests, count); });
}

HPCWEAVE_STAND_IN(MPI_Testany,
                  (int count, MPI_Request requests[], int* index, int* is_done, MPI_Status* status),
                  (count, requests, index, is_done, status)) {
  const int code = HPCWEAVE_REAL(MPI_Testany)(count, requests, index, is_done, status);
  return after_test(code, *is_done, [&] { return peers_of(requests, count); });
}

HPCWEAVE_STAND_IN(MPI_Testsome,
                  (int count, MPI_Request requests[], int* done, int indices[],
                   MPI_Status statuses[]),
                  (count, requests, done, indices, statuses)) {
  const int code = HPCWEAVE_REAL(MPI_Testsome)(count, requests, done, indices, statuses);
  return after_test(code, *done != 0, [&] { return peers_of(requests, count); });
}

HPCWEAVE_STAND_IN(MPI_Win_test, (MPI_Win window, int* is_done), (window, is_done)) {
  const int code = HPCWEAVE_REAL(MPI_Win_test)(window, is_done);
  return after_test(code, *is_done, [] { return Peers(); });
}

HPCWEAVE_STAND_IN(MPI_Win_wait, (MPI_Win window), (window)) {
  if (!is_in_step()) return HPCWEAVE_REAL(MPI_Win_wait)(window);
  return poll([&](int* is_done) { return PMPI_Win_test(window, is_done); });
}

HPCWEAVE_STAND_IN(MPI_Wait, (MPI_Request * request, MPI_Status* status), (request, status)) {
  if (!is_in_step()) return HPCWEAVE_REAL(MPI_Wait)(request, status);
  return poll([&](int* is_done) { return PMPI_Test(request, is_done, status); });
}

HPCWEAVE_STAND_IN(MPI_Waitall, (int count, MPI_Request requests[], MPI_Status statuses[]),
                  (count, requests, statuses)) {
  if (!is_in_step()) return HPCWEAVE_REAL(MPI_Waitall)(count, requests, statuses);
  return poll([&](int* is_done) { return PMPI_Testall(count, requests, is_done, statuses); });
}

HPCWEAVE_STAND_IN(MPI_Waitany, (int count, MPI_Request requests[], int* index, MPI_Status* status),
                  (count, requests, index, status)) {
  if (!is_in_step()) return HPCWEAVE_REAL(MPI_Waitany)(count, requests, index, status);
  return poll([&](int* is_done) { return PMPI_Testany(count, requests, index, is_done, status); });
}

HPCWEAVE_STAND_IN(MPI_Waitsome,
                  (int count, MPI_Request requests[], int* done, int indices[],
                   MPI_Status statuses[]),
                  (count, requests, done, indices, statuses)) {
  if (!is_in_step()) return HPCWEAVE_REAL(MPI_Waitsome)(count, requests, done, indices, statuses);
  return poll([&](int* is_done) {
    const int code = PMPI_Testsome(count, requests, done, indices, statuses);
    *is_done = *done != 0;
    return code;
  });
}

HPCWEAVE_UNATTENDED(MPI_Win_start, (MPI_Group group, int hints, MPI_Win window),
                    (group, hints, window))
HPCWEAVE_UNATTENDED(MPI_Win_complete, (MPI_Win window), (window))
HPCWEAVE_UNATTENDED(MPI_Win_lock, (int kind, int rank, int hints, MPI_Win window),
                    (kind, rank, hints, window))
HPCWEAVE_UNATTENDED(MPI_Win_lock_all, (int hints, MPI_Win window), (hints, window))
HPCWEAVE_UNATTENDED(MPI_Win_unlock, (int rank, MPI_Win window), (rank, window))
HPCWEAVE_UNATTENDED(MPI_Win_unlock_all, (MPI_Win window), (window))
HPCWEAVE_UNATTENDED(MPI_Win_flush, (int rank, MPI_Win window), (rank, window))
HPCWEAVE_UNATTENDED(MPI_Win_flush_all, (MPI_Win window), (window))
HPCWEAVE_UNATTENDED(MPI_Win_flush_local, (int rank, MPI_Win window), (rank, window))
HPCWEAVE_UNATTENDED(MPI_Win_flush_local_all, (MPI_Win window), (window))
HPCWEAVE_UNATTENDED(MPI_Win_sync, (MPI_Win window), (window))
HPCWEAVE_UNATTENDED(MPI_Buffer_detach, (void* buffer, int* size), (buffer, size))
HPCWEAVE_UNATTENDED(MPI_Comm_create_group, (MPI_Comm all, MPI_Group group, int tag, MPI_Comm* made),
                    (all, group, tag, made))
HPCWEAVE_UNATTENDED(MPI_Intercomm_create,
                    (MPI_Comm own, int leader, MPI_Comm bridge, int other_leader, int tag,
                     MPI_Comm* made),
                    (own, leader, bridge, other_leader, tag, made))

} // extern "C"
