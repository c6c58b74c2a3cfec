/// The life of the MPI job: its start, and its end by exit or by failure.
#pragma once

#include <hpcweave/env.hpp>

#include <mpi.h>

#include <atomic>
#include <string>

namespace hpcweave::mpi {

class Channel;

enum Tag {
  data_tag,
  probe_tag,
  failure_tag,
  inquiry_tag,
  relay_tag,
  nudge_tag,
  knock_tag,
  reply_tag,
  release_tag,
  answer_tag,
  question_tag, ///< and the next
};

class Job {
public:
  static Job& instance();

  Task task() const { return task_; }
  Channel& channel() { return *channel_; }
  /// The one on which hpcweave's own messages travel.
  MPI_Comm communicator() const { return communicator_; }

  /// Collective. Ends MPI before the process ends with `status`.
  void leave(int status);

  /// Ends every rank. If several fail together, the message of the lowest is printed.
  [[noreturn]] void fail(const std::string& message, int status = 1);
  /// Likewise, after what this rank has last printed, which may be the only word on the cause.
  [[noreturn]] void abort(const std::string& message, int status = 1);
  /// Likewise, with the exception being handled.
  [[noreturn]] void fail_with_exception();

  /// Whether ranks are in the loop over their own blocks, where they may rightly differ.
  std::atomic<bool> in_kernel = false;
  /// Whether all ranks are running the caller's code: it is outside kernels and effects of the
  /// lead, on the main thread, and there are other ranks. Safe to call before and after the job.
  static bool in_step_with_others() { return runs_serial_code() && !running_here_->in_kernel; }
  /// Likewise, but also between `get_blocks` and `refresh`, where no collective may be started.
  static bool runs_serial_code();
  /// Set while the lead runs an effect that the others wait for.
  bool in_effect = false;

private:
  Job();
  /// Returns if no lower rank is failing too.
  void wait_for_turn_to_fail();
  [[noreturn]] void end(const std::string& message, int status);

  /// Set between the start and the end of MPI, on the main thread.
  static inline thread_local const Job* running_here_ = nullptr;

  MPI_Comm communicator_ = MPI_COMM_NULL;
  Task task_;
  std::unique_ptr<Channel> channel_;
};

inline Channel& channel() { return Job::instance().channel(); }

} // namespace hpcweave::mpi
