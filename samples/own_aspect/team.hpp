// Support for team.ah: threads that run the same code, and meet now and then.
#pragma once

#include <hpcweave/settings.hpp>

#include <barrier>
#include <thread>
#include <vector>

namespace team {

class Threads {
public:
  int size() const { return size_; }
  int index() const { return index_; }
  bool is_member() const { return index_ != outsider; }

  /// Runs `work` on every thread. The caller is thread 0.
  template <class Work> void run(const Work& work) {
    const auto join_in = [&](int index) noexcept {
      index_ = index;
      work();
      index_ = outsider;
    };
    std::vector<std::jthread> others;
    others.reserve(size_ - 1);
    for (int index = 1; index < size_; ++index) others.emplace_back(join_in, index);
    join_in(0);
  }

  /// Waits for all, and then thread 0 runs `work` while the others wait on. Meanwhile it is no
  /// member, since `work` may itself loop over blocks, as a dry run does.
  template <class Work> void meet(const Work& work) {
    barrier_.arrive_and_wait();
    if (index_ == 0) {
      index_ = outsider;
      work();
      index_ = 0;
    }
    barrier_.arrive_and_wait();
  }

private:
  static constexpr int outsider = -1;
  static inline thread_local int index_ = outsider;

  int size_ = int(hpcweave::number_setting("TEAM_SIZE", 1).value_or(2));
  std::barrier<> barrier_{size_};
};

} // namespace team
