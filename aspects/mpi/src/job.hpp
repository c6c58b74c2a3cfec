/// The life of the MPI job: its start, and its end by exit or by failure.
#pragma once

#include <hpcweave/env.hpp>

#include <mpi.h>

#include <atomic>
#include <string>

namespace hpcweave::mpi {

class Channel;

enum Tag { data_tag, probe_tag, failure_tag };

class Job {
public:
  static Job& instance();

  Task task() const { return task_; }
  Channel& channel() { return *channel_; }

  /// Ends every rank. If several fail together, the message of the lowest is printed.
  [[noreturn]] void fail(const std::string& message, int status = 1);
  /// Likewise, with the exception being handled.
  [[noreturn]] void fail_with_exception();

  /// Whether ranks are in the loop over their own blocks, where they may rightly differ.
  std::atomic<bool> in_kernel = false;

private:
  Job();
  void leave(int status);

  MPI_Comm communicator_ = MPI_COMM_NULL;
  Task task_;
  std::unique_ptr<Channel> channel_;
};

inline Channel& channel() { return Job::instance().channel(); }

} // namespace hpcweave::mpi
