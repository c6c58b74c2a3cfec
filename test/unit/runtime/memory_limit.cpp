#include "../../../runtime/src/memory/limit.hpp"

#include <gtest/gtest.h>

#include <unistd.h>

#include <cmath>
#include <fstream>

namespace hpcweave::detail {
namespace {

namespace fs = std::filesystem;

class ControlGroups : public testing::Test {
protected:
  ~ControlGroups() override { fs::remove_all(root); }

  void write(const fs::path& file, const char* text) const {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }

  fs::path root = fs::path(testing::TempDir()) / ("groups-" + std::to_string(getpid()));
};

TEST_F(ControlGroups, AJobLimitsTheTasksBelowIt) {
  write("proc/self/cgroup", "0::/slurm/job_7/task_0\n");
  write("sys/fs/cgroup/slurm/memory.max", "8589934592\n");
  write("sys/fs/cgroup/slurm/job_7/memory.max", "4294967296\n");
  write("sys/fs/cgroup/slurm/job_7/task_0/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job_8/memory.max", "1024\n");
  EXPECT_EQ(control_group_limit(root), 0x1p32);
}

TEST_F(ControlGroups, Version1HasATreeForMemory) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job:7\n0::/\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/job:7/memory.limit_in_bytes", "1048576\n");
  write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1024\n");
  EXPECT_EQ(control_group_limit(root), 0x1p20);
}

TEST_F(ControlGroups, NoneSetsNoLimit) { EXPECT_TRUE(std::isinf(control_group_limit(root))); }

} // namespace
} // namespace hpcweave::detail
