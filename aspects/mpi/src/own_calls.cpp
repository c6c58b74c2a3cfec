#include "own_calls.hpp"

#include "channel.hpp"
#include "stand_ins.hpp"

#include <hpcweave/aspects/mpi.hpp>

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <filesystem>
#include <set>

namespace hpcweave::mpi {
namespace {

/// The addresses of the program, or of a shared library.
struct Module {
  std::uintptr_t first = 0, end = 0;

  bool holds(const void* address) const {
    return first <= std::uintptr_t(address) && std::uintptr_t(address) < end;
  }
};

Module module_of(const void* address) {
  std::pair<const void*, Module> search{address, {}};
  const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* context) {
    auto& [wanted, found] = *static_cast<decltype(search)*>(context);
    for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      const std::uintptr_t first = info->dlpi_addr + segment.p_vaddr;
      const Module candidate{first, first + segment.p_memsz};
      if (segment.p_type == PT_LOAD && candidate.holds(wanted)) found = candidate;
    }
    return int(found.end != 0);
  };
  dl_iterate_phdr(visit, &search);
  return search.second;
}

struct Callers {
  Module program = module_of(reinterpret_cast<const void*>(&is_rank_aware));
  std::mutex mutex;
  std::vector<Module> rank_aware{module_of(dlsym(RTLD_NEXT, "PMPI_Init"))};
  std::set<pid_t> threads_of_mpi;

  bool is_in_rank_aware(const void* address) {
    const std::lock_guard lock(mutex);
    return std::ranges::any_of(rank_aware, [&](const Module& it) { return it.holds(address); });
  }
};

Callers& callers() {
  static auto* const known = new Callers; // never destroyed: a global's destructor may write
  return *known;
}

void note_rank_aware(const void* caller) {
  if (Job::runs_serial_code()) channel().relay().never_wait_for_followers();
  if (callers().program.holds(caller) || callers().is_in_rank_aware(caller)) return;
  const std::lock_guard lock(callers().mutex);
  callers().rank_aware.push_back(module_of(caller));
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void on_fatal_error(MPI_Comm* /*communicator*/, int* code, ...) {
  // Open MPI also comes here when the Channel's own collectives do not fit together.
  if (*code == MPI_ERR_TRUNCATE && Job::runs_serial_code() && channel().is_busy())
    Job::instance().fail("ranks have taken different paths: rank " + std::to_string(task().id) +
                         " is at " + channel().where() +
                         ", but another rank is not; the code between kernels must do the same "
                         "on every rank");
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(*code, text.data(), &length);
  Job::instance().abort("a call of MPI failed on rank " + std::to_string(task().id) + ": " +
                        text.data());
}

} // namespace

bool is_profiled(const char* name) {
  const void* real = dlsym(RTLD_NEXT, ('P' + std::string(name)).c_str());
  return !module_of(real).holds(dlsym(RTLD_NEXT, name));
}

void watch_own_calls() {
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task"))
    callers().threads_of_mpi.insert(std::stoi(thread.path().filename()));
  callers().threads_of_mpi.erase(gettid());

  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(on_fatal_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Errhandler_free(&handler);
}

bool is_rank_aware(const void* caller) {
  Callers& known = callers();
  if (known.threads_of_mpi.contains(gettid())) return true;
  if (known.program.holds(caller)) return false;
  // The libraries between the caller and the program's own code.
  std::array<void*, 64> frames{};
  const std::span stack(frames.data(), backtrace(frames.data(), int(frames.size())));
  for (auto frame = std::ranges::find(stack, caller);
       frame != stack.end() && !known.program.holds(*frame); ++frame)
    if (known.is_in_rank_aware(*frame)) return true;
  return false;
}

} // namespace hpcweave::mpi

extern "C" {

[[gnu::weak]] int MPI_Comm_rank(MPI_Comm communicator, int* rank) {
  hpcweave::mpi::note_rank_aware(__builtin_return_address(0));
  return HPCWEAVE_REAL(MPI_Comm_rank)(communicator, rank);
}

[[gnu::weak]] int MPI_Abort(MPI_Comm /*communicator*/, int status) {
  hpcweave::mpi::Job::instance().abort("rank " + std::to_string(hpcweave::mpi::task().id) +
                                           " called MPI_Abort with the code " +
                                           std::to_string(status),
                                       status);
}

HPCWEAVE_ALSO_AS(MPI_Comm_rank, PMPI_Comm_rank);
HPCWEAVE_ALSO_AS(MPI_Abort, PMPI_Abort);

} // extern "C"
