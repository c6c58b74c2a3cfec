#include "job.hpp"

#include "channel.hpp"
#include "console.hpp"
#include "cores.hpp"
#include "lifeline.hpp"
#include "lifetime.hpp"
#include "serial_code.hpp"
#include "stand_ins.hpp"

#include <hpcweave/aspects/mpi.hpp>
#include <hpcweave/detail/own_files.hpp>

#include <bit>
#include <chrono>
#include <iostream>
#include <thread>

namespace hpcweave::mpi {
namespace {

using namespace std::chrono_literals;

void flush_output() {
  std::cout.flush();
  std::fflush(nullptr);
}

} // namespace

Job& Job::instance() {
  static Job* const job = new Job; // never destroyed: it outlives the program's own globals
  return *job;
}

Job::Job() {
  start_mpi();
  MPI_Comm_dup(MPI_COMM_WORLD, &communicator_);
  MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN);
  HPCWEAVE_REAL(MPI_Comm_rank)(communicator_, &task_.id);
  MPI_Comm_size(communicator_, &task_.count);
  if (task_.id != 0) console::mute();
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  core_share = survey_cores(node);
  watch_hosts(communicator_, node);
  MPI_Comm_free(&node);
  channel_ = std::make_unique<Channel>(*this, communicator_);
  const auto at_exit = [](int status, void* job) {
    end_serial_code();
    flush_output();
    static_cast<Job*>(job)->leave(status);
  };
  on_exit(at_exit, this);
  std::set_terminate([] { Job::instance().fail_with_exception(); });
  running_here_ = this;
  start_serial_code(*this);
}

bool Job::runs_serial_code() {
  const Job* job = running_here_;
  return job != nullptr && job->task_.count > 1 && !job->in_effect;
}

// A launcher kills all ranks once one exits with an error, so none leaves before all have flushed.
void Job::leave(int status) {
  running_here_ = nullptr;
  end_serial_code();
  const detail::OwnFiles finalizing;
  if (in_kernel && task_.count > 1)
    abort("a kernel on rank " + std::to_string(task_.id) + " called exit(" +
              std::to_string(status) + ")",
          status != 0 ? status : 1);
  channel_->meet_at_exit(status);
  finish_mpi();
}

void Job::fail(const std::string& message, int status) {
  wait_for_turn_to_fail();
  end(message, status);
}

void Job::abort(const std::string& message, int status) {
  wait_for_turn_to_fail();
  console::show_recent();
  end(message, status);
}

void Job::wait_for_turn_to_fail() {
  static std::mutex one_thread;
  one_thread.lock();
  running_here_ = nullptr;
  end_serial_code();
  flush_output();

  // A notice reaches the near ranks above and a few far ones, so that a failure of all costs
  // little.
  for (int distance = 1; task_.id + distance < task_.count; ++distance)
    if (distance <= 64 || std::has_single_bit(unsigned(distance))) {
      MPI_Request notice = MPI_REQUEST_NULL;
      MPI_Isend(nullptr, 0, MPI_BYTE, task_.id + distance, failure_tag, communicator_, &notice);
      MPI_Request_free(&notice);
    }
  int lower_failed = 0;
  for (int polls = 0; polls < 50 && task_.id > 0 && !lower_failed; ++polls) {
    std::this_thread::sleep_for(10ms);
    HPCWEAVE_REAL(MPI_Iprobe)(MPI_ANY_SOURCE, failure_tag, communicator_, &lower_failed,
                              MPI_STATUS_IGNORE);
  }
  if (lower_failed) std::this_thread::sleep_for(10s);
}

void Job::end(const std::string& message, int status) {
  const detail::OwnFiles finalizing;
  console::print("hpcweave: error: " + message + "\n");
  console::stay_silent();
  if (task_.count > 1) HPCWEAVE_REAL(MPI_Abort)(MPI_COMM_WORLD, status);
  finish_mpi();
  std::_Exit(status);
}

void Job::fail_with_exception() {
  try {
    if (const std::exception_ptr current = std::current_exception())
      std::rethrow_exception(current);
    fail("std::terminate was called on rank " + std::to_string(task_.id));
  } catch (const std::exception& error) {
    fail(error.what());
  } catch (...) {
    fail("rank " + std::to_string(task_.id) + " threw something other than a std::exception");
  }
}

Task task() { return Job::instance().task(); }

bool is_in_step() { return Job::in_step_with_others(); }

} // namespace hpcweave::mpi
