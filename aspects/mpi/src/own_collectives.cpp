// The collectives that the program itself calls, on communicators, windows and files. All of their
// ranks meet first, where they can be polled, and so none waits in the collective itself.
#include "own_waits.hpp"

#include "stand_ins.hpp"

#include <map>

namespace hpcweave::mpi {
namespace {

void meet(MPI_Comm communicator) {
  if (!is_programs(communicator)) return;
  int size = 0, is_inter = 0;
  MPI_Comm_size(communicator, &size);
  MPI_Comm_test_inter(communicator, &is_inter);
  if (size == task().count) {
    channel().begin("a collective of the program's own");
    channel().meet();
  } else if (size > 1 || is_inter) {
    Peers others = in_job(MPI_ANY_SOURCE, communicator);
    MPI_Request meeting = MPI_REQUEST_NULL;
    HPCWEAVE_REAL(MPI_Ibarrier)(communicator, &meeting);
    poll([&](int* is_done) {
      const int code = HPCWEAVE_REAL(MPI_Test)(&meeting, is_done, MPI_STATUS_IGNORE);
      return after_test(code, *is_done, [&] { return others; });
    });
  }
}

/// A copy of the communicator that each window or file was made on, which the program may free.
template <class Handle> std::map<Handle, MPI_Comm>& communicators() {
  static auto* const by_handle = new std::map<Handle, MPI_Comm>;
  return *by_handle;
}

template <class Handle> void meet_on(Handle handle) {
  if (is_in_step() && communicators<Handle>().contains(handle))
    meet(communicators<Handle>().at(handle));
}

template <class Handle> int note_opened(int code, Handle handle, MPI_Comm communicator) {
  if (code == MPI_SUCCESS && is_programs(communicator))
    HPCWEAVE_REAL(MPI_Comm_dup)(communicator, &communicators<Handle>()[handle]);
  return code;
}

template <class Handle> void before_closing(Handle handle) {
  if (!is_in_step()) return;
  meet_on(handle);
  if (auto entry = communicators<Handle>().extract(handle))
    HPCWEAVE_REAL(MPI_Comm_free)(&entry.mapped());
}

} // namespace
} // namespace hpcweave::mpi

using namespace hpcweave::mpi;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.
#define HPCWEAVE_COLLECTIVE(name, parameters, arguments)                                           \
  HPCWEAVE_STAND_IN(name, parameters, arguments) {                                                 \
    meet(all);                                                                                     \
    return HPCWEAVE_REAL(name) arguments;                                                          \
  }

#define HPCWEAVE_ON_HANDLE(name, parameters, arguments)                                            \
  HPCWEAVE_STAND_IN(name, parameters, arguments) {                                                 \
    meet_on(handle);                                                                               \
    return HPCWEAVE_REAL(name) arguments;                                                          \
  }

#define HPCWEAVE_OPENS(name, parameters, arguments)                                                \
  HPCWEAVE_STAND_IN(name, parameters, arguments) {                                                 \
    meet(all);                                                                                     \
    const int code = HPCWEAVE_REAL(name) arguments;                                                \
    return note_opened(code, *made, all);                                                          \
  }

#define HPCWEAVE_CLOSES(name, Handle)                                                              \
  HPCWEAVE_STAND_IN(name, (Handle * handle), (handle)) {                                           \
    before_closing(*handle);                                                                       \
    return HPCWEAVE_REAL(name)(handle);                                                            \
  }

#define HPCWEAVE_TRANSFERS(name, Data)                                                             \
  HPCWEAVE_ON_HANDLE(                                                                              \
      name##_all, (MPI_File handle, Data data, int count, MPI_Datatype type, MPI_Status* status),  \
      (handle, data, count, type, status))                                                         \
  HPCWEAVE_ON_HANDLE(                                                                              \
      name##_ordered,                                                                              \
      (MPI_File handle, Data data, int count, MPI_Datatype type, MPI_Status* status),              \
      (handle, data, count, type, status))                                                         \
  HPCWEAVE_ON_HANDLE(name##_at_all,                                                                \
                     (MPI_File handle, MPI_Offset at, Data data, int count, MPI_Datatype type,     \
                      MPI_Status* status),                                                         \
                     (handle, at, data, count, type, status))                                      \
  HPCWEAVE_ON_HANDLE(name##_all_begin, (MPI_File handle, Data data, int count, MPI_Datatype type), \
                     (handle, data, count, type))                                                  \
  HPCWEAVE_ON_HANDLE(name##_ordered_begin,                                                         \
                     (MPI_File handle, Data data, int count, MPI_Datatype type),                   \
                     (handle, data, count, type))                                                  \
  HPCWEAVE_ON_HANDLE(name##_at_all_begin,                                                          \
                     (MPI_File handle, MPI_Offset at, Data data, int count, MPI_Datatype type),    \
                     (handle, at, data, count, type))                                              \
  HPCWEAVE_ON_HANDLE(name##_all_end, (MPI_File handle, Data data, MPI_Status * status),            \
                     (handle, data, status))                                                       \
  HPCWEAVE_ON_HANDLE(name##_ordered_end, (MPI_File handle, Data data, MPI_Status * status),        \
                     (handle, data, status))                                                       \
  HPCWEAVE_ON_HANDLE(name##_at_all_end, (MPI_File handle, Data data, MPI_Status * status),         \
                     (handle, data, status))
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

HPCWEAVE_COLLECTIVE(MPI_Barrier, (MPI_Comm all), (all))
HPCWEAVE_COLLECTIVE(MPI_Bcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm all),
                    (data, count, type, root, all))
HPCWEAVE_COLLECTIVE(MPI_Reduce,
                    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                     int root, MPI_Comm all),
                    (in, out, count, type, operation, root, all))
HPCWEAVE_COLLECTIVE(MPI_Allreduce,
                    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                     MPI_Comm all),
                    (in, out, count, type, operation, all))
HPCWEAVE_COLLECTIVE(MPI_Scan,
                    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                     MPI_Comm all),
                    (in, out, count, type, operation, all))
HPCWEAVE_COLLECTIVE(MPI_Exscan,
                    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                     MPI_Comm all),
                    (in, out, count, type, operation, all))
HPCWEAVE_COLLECTIVE(MPI_Reduce_scatter_block,
                    (const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                     MPI_Comm all),
                    (in, out, count, type, operation, all))
HPCWEAVE_COLLECTIVE(MPI_Reduce_scatter,
                    (const void* in, void* out, const int counts[], MPI_Datatype type,
                     MPI_Op operation, MPI_Comm all),
                    (in, out, counts, type, operation, all))
HPCWEAVE_COLLECTIVE(MPI_Gather,
                    (const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                     MPI_Datatype out_type, int root, MPI_Comm all),
                    (in, in_count, in_type, out, out_count, out_type, root, all))
HPCWEAVE_COLLECTIVE(MPI_Scatter,
                    (const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                     MPI_Datatype out_type, int root, MPI_Comm all),
                    (in, in_count, in_type, out, out_count, out_type, root, all))
HPCWEAVE_COLLECTIVE(MPI_Allgather,
                    (const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                     MPI_Datatype out_type, MPI_Comm all),
                    (in, in_count, in_type, out, out_count, out_type, all))
HPCWEAVE_COLLECTIVE(MPI_Alltoall,
                    (const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                     MPI_Datatype out_type, MPI_Comm all),
                    (in, in_count, in_type, out, out_count, out_type, all))
HPCWEAVE_COLLECTIVE(MPI_Gatherv,
                    (const void* in, int in_count, MPI_Datatype in_type, void* out,
                     const int counts[], const int offsets[], MPI_Datatype out_type, int root,
                     MPI_Comm all),
                    (in, in_count, in_type, out, counts, offsets, out_type, root, all))
HPCWEAVE_COLLECTIVE(MPI_Allgatherv,
                    (const void* in, int in_count, MPI_Datatype in_type, void* out,
                     const int counts[], const int offsets[], MPI_Datatype out_type, MPI_Comm all),
                    (in, in_count, in_type, out, counts, offsets, out_type, all))
HPCWEAVE_COLLECTIVE(MPI_Scatterv,
                    (const void* in, const int counts[], const int offsets[], MPI_Datatype in_type,
                     void* out, int out_count, MPI_Datatype out_type, int root, MPI_Comm all),
                    (in, counts, offsets, in_type, out, out_count, out_type, root, all))
HPCWEAVE_COLLECTIVE(MPI_Alltoallv,
                    (const void* in, const int in_counts[], const int in_offsets[],
                     MPI_Datatype in_type, void* out, const int counts[], const int offsets[],
                     MPI_Datatype out_type, MPI_Comm all),
                    (in, in_counts, in_offsets, in_type, out, counts, offsets, out_type, all))
HPCWEAVE_COLLECTIVE(MPI_Alltoallw,
                    (const void* in, const int in_counts[], const int in_offsets[],
                     const MPI_Datatype in_types[], void* out, const int counts[],
                     const int offsets[], const MPI_Datatype types[], MPI_Comm all),
                    (in, in_counts, in_offsets, in_types, out, counts, offsets, types, all))
HPCWEAVE_COLLECTIVE(MPI_Neighbor_allgather,
                    (const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                     MPI_Datatype out_type, MPI_Comm all),
                    (in, in_count, in_type, out, out_count, out_type, all))
HPCWEAVE_COLLECTIVE(MPI_Neighbor_alltoall,
                    (const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                     MPI_Datatype out_type, MPI_Comm all),
                    (in, in_count, in_type, out, out_count, out_type, all))
HPCWEAVE_COLLECTIVE(MPI_Neighbor_allgatherv,
                    (const void* in, int in_count, MPI_Datatype in_type, void* out,
                     const int counts[], const int offsets[], MPI_Datatype out_type, MPI_Comm all),
                    (in, in_count, in_type, out, counts, offsets, out_type, all))
HPCWEAVE_COLLECTIVE(MPI_Neighbor_alltoallv,
                    (const void* in, const int in_counts[], const int in_offsets[],
                     MPI_Datatype in_type, void* out, const int counts[], const int offsets[],
                     MPI_Datatype out_type, MPI_Comm all),
                    (in, in_counts, in_offsets, in_type, out, counts, offsets, out_type, all))
HPCWEAVE_COLLECTIVE(MPI_Neighbor_alltoallw,
                    (const void* in, const int in_counts[], const MPI_Aint in_offsets[],
                     const MPI_Datatype in_types[], void* out, const int counts[],
                     const MPI_Aint offsets[], const MPI_Datatype types[], MPI_Comm all),
                    (in, in_counts, in_offsets, in_types, out, counts, offsets, types, all))

HPCWEAVE_COLLECTIVE(MPI_Comm_dup, (MPI_Comm all, MPI_Comm* made), (all, made))
HPCWEAVE_COLLECTIVE(MPI_Comm_split, (MPI_Comm all, int colour, int key, MPI_Comm* made),
                    (all, colour, key, made))
HPCWEAVE_COLLECTIVE(MPI_Comm_split_type,
                    (MPI_Comm all, int kind, int key, MPI_Info info, MPI_Comm* made),
                    (all, kind, key, info, made))
HPCWEAVE_COLLECTIVE(MPI_Comm_create, (MPI_Comm all, MPI_Group group, MPI_Comm* made),
                    (all, group, made))
HPCWEAVE_COLLECTIVE(MPI_Cart_create,
                    (MPI_Comm all, int axes, const int sizes[], const int periodic[], int reorder,
                     MPI_Comm* made),
                    (all, axes, sizes, periodic, reorder, made))
HPCWEAVE_COLLECTIVE(MPI_Cart_sub, (MPI_Comm all, const int kept[], MPI_Comm* made),
                    (all, kept, made))
HPCWEAVE_COLLECTIVE(MPI_Comm_dup_with_info, (MPI_Comm all, MPI_Info info, MPI_Comm* made),
                    (all, info, made))
HPCWEAVE_COLLECTIVE(MPI_Intercomm_merge, (MPI_Comm all, int is_high, MPI_Comm* made),
                    (all, is_high, made))
HPCWEAVE_COLLECTIVE(MPI_Graph_create,
                    (MPI_Comm all, int nodes, const int ends[], const int edges[], int reorder,
                     MPI_Comm* made),
                    (all, nodes, ends, edges, reorder, made))
HPCWEAVE_COLLECTIVE(MPI_Dist_graph_create,
                    (MPI_Comm all, int count, const int sources[], const int degrees[],
                     const int targets[], const int weights[], MPI_Info info, int reorder,
                     MPI_Comm* made),
                    (all, count, sources, degrees, targets, weights, info, reorder, made))
HPCWEAVE_COLLECTIVE(MPI_Dist_graph_create_adjacent,
                    (MPI_Comm all, int in_count, const int sources[], const int in_weights[],
                     int out_count, const int targets[], const int out_weights[], MPI_Info info,
                     int reorder, MPI_Comm* made),
                    (all, in_count, sources, in_weights, out_count, targets, out_weights, info,
                     reorder, made))

HPCWEAVE_OPENS(MPI_Win_create,
               (void* first, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm all, MPI_Win* made),
               (first, bytes, unit, info, all, made))
HPCWEAVE_OPENS(MPI_Win_allocate,
               (MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm all, void* first, MPI_Win* made),
               (bytes, unit, info, all, first, made))
HPCWEAVE_OPENS(MPI_Win_allocate_shared,
               (MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm all, void* first, MPI_Win* made),
               (bytes, unit, info, all, first, made))
HPCWEAVE_OPENS(MPI_Win_create_dynamic, (MPI_Info info, MPI_Comm all, MPI_Win* made),
               (info, all, made))
HPCWEAVE_ON_HANDLE(MPI_Win_fence, (int hints, MPI_Win handle), (hints, handle))
HPCWEAVE_ON_HANDLE(MPI_Win_set_info, (MPI_Win handle, MPI_Info info), (handle, info))
HPCWEAVE_CLOSES(MPI_Win_free, MPI_Win)

HPCWEAVE_OPENS(MPI_File_open,
               (MPI_Comm all, const char* name, int mode, MPI_Info info, MPI_File* made),
               (all, name, mode, info, made))
HPCWEAVE_ON_HANDLE(MPI_File_set_size, (MPI_File handle, MPI_Offset size), (handle, size))
HPCWEAVE_ON_HANDLE(MPI_File_preallocate, (MPI_File handle, MPI_Offset size), (handle, size))
HPCWEAVE_ON_HANDLE(MPI_File_set_info, (MPI_File handle, MPI_Info info), (handle, info))
HPCWEAVE_ON_HANDLE(MPI_File_set_atomicity, (MPI_File handle, int is_atomic), (handle, is_atomic))
HPCWEAVE_ON_HANDLE(MPI_File_sync, (MPI_File handle), (handle))
HPCWEAVE_ON_HANDLE(MPI_File_seek_shared, (MPI_File handle, MPI_Offset offset, int whence),
                   (handle, offset, whence))
HPCWEAVE_ON_HANDLE(MPI_File_set_view,
                   (MPI_File handle, MPI_Offset start, MPI_Datatype element, MPI_Datatype pattern,
                    const char* representation, MPI_Info info),
                   (handle, start, element, pattern, representation, info))
HPCWEAVE_TRANSFERS(MPI_File_read, void*)
HPCWEAVE_TRANSFERS(MPI_File_write, const void*)
HPCWEAVE_CLOSES(MPI_File_close, MPI_File)

} // extern "C"
