#include "limit.hpp"

#include <hpcweave/detail/cache.hpp>
#include <hpcweave/detail/own_files.hpp>
#include <hpcweave/error.hpp>
#include <hpcweave/pool.hpp>
#include <hpcweave/settings.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <iomanip>

namespace hpcweave {
namespace {

constexpr std::size_t cache_line = detail::cache_line, mebibyte = std::size_t{1} << 20;
constexpr std::size_t huge_page = 2 * mebibyte, least_arena = 64 * mebibyte;

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

std::byte* map_memory(std::size_t size) {
  void* mapped =
      mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    throw Error("cannot get ", size / mebibyte, " MiB more memory: ", std::strerror(errno));
  auto* first = static_cast<std::byte*>(mapped);
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page;
  if (skipped > 0) munmap(first, skipped);
  munmap(first + skipped + size, huge_page - skipped);
  madvise(first + skipped, size, MADV_HUGEPAGE);
  return first + skipped;
}

/// The file's space is claimed up front, as a full disk would otherwise show as SIGBUS.
std::byte* map_file(std::size_t size, const std::string& folder) {
  const detail::OwnFiles on_this_rank_alone;
  std::string path = folder + "/hpcweave-pool-XXXXXX";
  const int file = mkstemp(path.data());
  int error = file < 0 ? errno : 0;
  void* mapped = MAP_FAILED;
  if (file >= 0) {
    unlink(path.c_str());
    error = posix_fallocate(file, 0, off_t(size));
    if (error == 0) mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (error == 0 && mapped == MAP_FAILED) error = errno;
    close(file);
  }
  if (error != 0)
    throw Error("cannot map a file of ", size / mebibyte, " MiB in '", folder,
                "': ", std::strerror(error));
  return static_cast<std::byte*>(mapped);
}

std::vector<std::unique_ptr<Pool>> configured_pools() {
  const double machine = std::min(double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE)),
                                  detail::control_group_limit());
  const auto limit = number_setting("HPCWEAVE_POOL_MEMORY");
  std::vector<std::unique_ptr<Pool>> all;
  all.push_back(std::make_unique<Pool>(limit ? std::min(*limit * mebibyte, 0x1p62) : machine));
  if (const auto folder = text_setting("HPCWEAVE_POOL_FOLDER")) {
    const detail::OwnFiles on_this_rank_alone;
    std::error_code error;
    const auto space = std::filesystem::space(*folder, error);
    if (error) throw Error("HPCWEAVE_POOL_FOLDER is '", *folder, "': ", error.message());
    all.push_back(std::make_unique<Pool>(space.available, *folder));
  }
  return all;
}

double available() {
  double total = 0;
  for (const auto& pool : pools()) total += double(pool->available());
  return total;
}

Error out_of_memory(double size, const std::string& purpose) {
  return Error(std::fixed, std::setprecision(1), purpose, " needs ", size / mebibyte,
               " MiB more on this task, but ", available() / mebibyte,
               " MiB are left; use more nodes, or set HPCWEAVE_POOL_FOLDER to spill to disk");
}

} // namespace

void Chunk::Release::operator()(std::byte* data) const {
  const std::lock_guard lock(pool->mutex_);
  pool->used_ -= size;
  pool->add_free(data, size);
}

Pool::Pool(std::size_t capacity, std::string folder)
    : capacity_(capacity), folder_(std::move(folder)) {}

Pool::~Pool() {
  for (const Arena& arena : arenas_) munmap(arena.begin, arena.end - arena.begin);
}

Chunk Pool::take(std::size_t size, Contents contents) {
  size = round_up(std::max<std::size_t>(size, 1), cache_line);
  std::unique_lock lock(mutex_);
  if (size > capacity_ - used_) return {};

  const auto first_fit = [&] {
    return std::ranges::find_if(free_, [&](const auto& gap) { return gap.second >= size; });
  };
  auto gap = first_fit();
  if (gap == free_.end()) {
    grow(size);
    gap = first_fit();
  }
  const auto [data, room] = *gap;
  free_.erase(gap);
  if (room > size) free_.emplace(data + size, room - size);
  used_ += size;
  peak_ = std::max(peak_, used_);

  Arena& arena = *std::ranges::find_if(
      arenas_, [at = data](const Arena& each) { return each.begin <= at && at < each.end; });
  std::byte* const used_before = std::clamp(arena.untouched, data, data + size);
  arena.untouched = std::max(arena.untouched, data + size);
  lock.unlock();

  // Fresh pages stay untouched, so that they land near the thread that first writes them.
  if (contents == Contents::zeros) std::memset(data, 0, used_before - data);
  Chunk chunk;
  chunk.memory_ = {data, {this, size}};
  return chunk;
}

std::size_t Pool::available() const {
  const std::lock_guard lock(mutex_);
  return capacity_ - used_;
}

std::size_t Pool::used() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

std::size_t Pool::peak() const {
  const std::lock_guard lock(mutex_);
  return peak_;
}

void Pool::grow(std::size_t size) {
  // The last line is never handed out, so gaps of adjacent arenas never join.
  size = round_up(std::max({size + cache_line, least_arena, used_ / 4}), huge_page);
  std::byte* begin = folder_.empty() ? map_memory(size) : map_file(size, folder_);
  arenas_.push_back({begin, begin + size, begin});
  add_free(begin, size - cache_line);
}

void Pool::add_free(std::byte* data, std::size_t size) {
  auto next = free_.lower_bound(data);
  if (next != free_.end() && next->first == data + size) {
    size += next->second;
    next = free_.erase(next);
  }
  if (next != free_.begin()) {
    auto& [start, length] = *std::prev(next);
    if (start + length == data) {
      length += size;
      return;
    }
  }
  free_.emplace_hint(next, data, size);
}

const std::vector<std::unique_ptr<Pool>>& pools() {
  // Never destroyed, since a global field may outlive any static here.
  static const auto* const all = new std::vector(configured_pools());
  return *all;
}

void require_memory(double size, const std::string& purpose) {
  if (size > available()) throw out_of_memory(size, purpose);
}

Chunk allocate(std::size_t size, Contents contents, const std::string& purpose) {
  for (const auto& pool : pools())
    if (Chunk chunk = pool->take(size, contents)) return chunk;
  throw out_of_memory(double(size), purpose);
}

} // namespace hpcweave
