/// Support for omp.ah. It makes no OpenMP call, so it links with any compiler's OpenMP library.
#pragma once

#include <exception>
#include <mutex>

namespace hpcweave::omp {

/// The number of threads to use: `requested` if OMP_NUM_THREADS is set, else this process's fair
/// share of its `cores`. Says so on stderr if the launcher's binding wastes the machine.
int choose_threads(int requested, int cores);

/// Carries an exception out of a parallel region: that of the first thread, whose blocks come
/// first, which is the one that the serial program would have thrown.
class FirstFailure {
public:
  /// In a catch handler.
  void record(int thread);
  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

private:
  std::mutex mutex_;
  std::exception_ptr exception_;
  int thread_ = 0;
};

} // namespace hpcweave::omp
