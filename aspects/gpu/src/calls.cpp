#include "calls.hpp"

#include <hpcweave/aspects/gpu/jobs.hpp>

#include <cerrno>
#include <sys/syscall.h>
#include <unistd.h>
#include <unordered_map>

namespace hpcweave::gpu {
namespace {

constexpr std::size_t most_pages = (256 << 20) / Page::size;
constexpr std::size_t page_words = Page::size / sizeof(std::uint64_t);

/// A kernel may hold pointers that it never follows. Linux reads the signal mask at an address
/// before it finds that there is no such way to set one.
bool is_readable(std::uint64_t page) {
  const int earlier = errno;
  const bool readable = page > 0 &&
                        syscall(SYS_rt_sigprocmask, -1, page * Page::size, nullptr, 8) != 0 &&
                        errno != EFAULT;
  errno = earlier;
  return readable;
}

/// Says whether `to` has changed. What lies around an object is no sanitizer's business.
template <class Word>
[[gnu::no_sanitize("address", "thread")]] bool peek(Word* to, std::uint64_t address,
                                                    std::size_t count) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* from = reinterpret_cast<const volatile Word*>(address);
  bool has_changed = false;
  for (std::size_t i = 0; i < count; ++i) {
    const Word word = from[i];
    has_changed |= to[i] != word;
    to[i] = word;
  }
  return has_changed;
}

/// What cannot be read stays zero.
void read_captures(const Code& code, const std::byte* closure, Host& host) {
  auto* words = reinterpret_cast<std::byte*>(host.words.data());
  std::uint64_t last_readable = ~std::uint64_t{0};
  const auto admits = [&](std::uint64_t address) {
    if (address / Page::size != last_readable && !is_readable(address / Page::size)) return false;
    last_readable = address / Page::size;
    return true;
  };
  for (const Capture& capture : std::span(code.captures, code.capture_count)) {
    auto address = reinterpret_cast<std::uint64_t>(capture.global);
    if (capture.base != Capture::Base::global)
      std::memcpy(&address,
                  (capture.base == Capture::Base::words ? words : closure) + capture.where,
                  sizeof address);
    address += capture.offset;
    if (capture.size == 0)
      host.words[capture.word] = address;
    else if (admits(address) && admits(address + capture.size - 1))
      peek(words + capture.word * sizeof address, address, capture.size);
  }
}

const void* closure_of(const Call& call) {
  return call.is_copied ? call.callable : static_cast<const void*>(&call.callable);
}

void start(const Code& code, const void* job, const void* closure, Host& host, Index blocks) {
  if (blocks == 0) return;
  static auto* const compiled = new std::unordered_map<const Code*, cuda::Function>;
  cuda::Function& kernel = (*compiled)[&code];
  if (!kernel) kernel = device::compile(code.ptx, code.name);
  read_captures(code, static_cast<const std::byte*>(closure), host);
  std::array<void*, 3> arguments{const_cast<void*>(job), const_cast<void*>(closure), &host};
  device::launch(kernel, blocks, arguments.data());
}

} // namespace

void Pages::refresh() {
  const bool is_new = !std::exchange(is_laid_out_, true);
  if (is_new) lay_out();
  const auto upload = [&](std::size_t first, std::size_t end) {
    device::upload(
        copies_.address() + first * Page::size,
        std::as_bytes(std::span(copied_)).subspan(first * Page::size, (end - first) * Page::size));
  };
  std::size_t first_changed = 0;
  for (std::size_t i = 0; i < numbers_.size(); ++i) {
    const bool has_changed = is_readable(numbers_[i]) &&
                             peek(&copied_[i * page_words], numbers_[i] * Page::size, page_words);
    if (!has_changed && !is_new) upload(std::exchange(first_changed, i + 1), i);
  }
  upload(first_changed, numbers_.size());
}

void Pages::lay_out() {
  const std::string purpose = "what a kernel has captured";
  copied_.assign(numbers_.size() * page_words, 0);
  Pointer copy = copies_.reserve(numbers_.size() * Page::size, purpose);
  std::vector<Page> table(std::bit_ceil(2 * numbers_.size() + 1));
  mask_ = table.size() - 1;
  for (const std::uint64_t number : numbers_) {
    std::uint64_t place = number;
    while (table[place & mask_].copy != 0) ++place;
    table[place & mask_] = {number, std::exchange(copy, copy + Page::size)};
  }
  device::upload(table_.reserve(table.size() * sizeof(Page), purpose),
                 std::as_bytes(std::span(table)));
}

bool Pages::add_missing(const Status& status, int round) {
  const std::size_t before = numbers_.size();
  const std::uint64_t run = 1 << std::min(round, 6);
  for (const std::uint64_t after : status.missing_pages)
    for (std::uint64_t i = 0; after != 0 && i < run && is_readable(after - 1 + i); ++i)
      numbers_.push_back(after - 1 + i);
  std::ranges::sort(numbers_);
  numbers_.erase(std::ranges::unique(numbers_).begin(), numbers_.end());
  if (numbers_.size() == before) return false;

  is_laid_out_ = false;
  // The first time, most may be those of tables that are gone.
  if (numbers_.size() > most_pages) {
    numbers_.clear();
    ++overflows_;
  }
  return !are_too_many();
}

void Pages::describe(Host& host) const {
  host.pages = table_.address();
  host.page_mask = mask_;
}

void start(const Call& call, const void* job, Index blocks, const Channel& channel) {
  Host host{};
  host.status = channel.status;
  host.log_size = channel.log_size;
  channel.pages.describe(host);
  start(*call.code, job, closure_of(call), host, blocks);
}

Bytes inputs_of(const Call& call) {
  Host host{};
  const auto* closure = static_cast<const std::byte*>(closure_of(call));
  read_captures(*call.code, closure, host);
  const auto* words = reinterpret_cast<const std::byte*>(host.words.data());
  Bytes values;
  for (const auto& [base, offset, size] : std::span(call.code->inputs, call.code->input_count))
    ByteWriter(values).raw(
        {(base == Capture::Base::words ? words : closure) + offset, std::size_t(size)});
  return values;
}

void start_service(const Code& code, const void* job, Index warps) {
  Host host{};
  const char no_closure = 0;
  start(code, job, &no_closure, host, blocks_for(warps));
}

Index blocks_for(Index warps) { return (warps + warps_per_block - 1) / warps_per_block; }

} // namespace hpcweave::gpu
