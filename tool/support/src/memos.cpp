#include "memos.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <string>

namespace hpcweave::weaving {
namespace {

// Linux 6.7's interface, which older headers lack. See PAGEMAP_SCAN(2const).
struct Pages {
  std::uint64_t start, end, categories = 0;
};
struct Scan {
  std::uint64_t size = sizeof(Scan), flags = 0, start = 0, end = 0, walk_end = 0;
  std::uint64_t found = 0, most_found = 0, most_pages = 0;
  std::uint64_t inverted = 0, required = 0, any_of = 0, reported = 0;
};
constexpr unsigned long pagemap_scan = _IOWR('f', 16, Scan);
constexpr std::uint64_t protect_again = 1, fail_unless_registered = 2;
constexpr std::uint64_t page_is_written = 2, page_is_file = 4;
constexpr std::uint64_t protects_unpopulated = 1 << 13, resolves_faults_itself = 1 << 15;

/// Each stretch of pages costs a system call at every digest.
constexpr std::size_t most_stretches = 256;
/// Watching costs about as much as hashing this often.
constexpr std::size_t recalls_that_pay = 8;
constexpr std::size_t digests_in_a_lifetime = 4096;

/// Whether a driver holds pages of this process, which its device can write without leaving a mark.
bool has_pinned_pages() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmPin:") continue;
  return status >> word && word != "0";
}

/// Then an aspect's own MPI pins pages as it goes, and the aspect says when those may be a table's.
const bool starts_with_pinned_pages = has_pinned_pages();

bool may_be_written_unseen() { return !starts_with_pinned_pages && has_pinned_pages(); }

/// The pages of this process. Writing to one that is protected only lifts the protection.
class PageTable {
public:
  static const PageTable& instance() {
    static const PageTable only;
    return only;
  }

  bool works() const { return pagemap_ >= 0; }

  /// False for a file's pages, which other processes may write.
  bool enrol(Pages pages) const {
    uffdio_register request{{pages.start, pages.end - pages.start}, UFFDIO_REGISTER_MODE_WP, 0};
    bool has_file = false;
    return scan(pages, page_is_file, 0, [&](Pages) { has_file = true; }) && !has_file &&
           ioctl(faults_, UFFDIO_REGISTER, &request) == 0;
  }

  /// Visits those that have been written since the last time. False if any has been mapped anew, or
  /// may have been pinned, which also counts as a write.
  bool take_written(Pages pages, const auto& visit) const {
    bool is_any_written = false;
    const auto note = [&](Pages written) {
      is_any_written = true;
      visit(written);
    };
    return scan(pages, page_is_written, protect_again | fail_unless_registered, note) &&
           !(is_any_written && may_be_written_unseen());
  }

private:
  PageTable() : faults_(int(syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY))) {
    uffdio_api request{UFFD_API, protects_unpopulated | resolves_faults_itself, 0};
    if (ioctl(faults_, UFFDIO_API, &request) == 0)
      pagemap_ = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  }

  bool scan(Pages pages, std::uint64_t category, std::uint64_t flags, const auto& visit) const {
    std::array<Pages, 16> found{};
    for (Scan request{.flags = flags,
                      .start = pages.start,
                      .end = pages.end,
                      .found = reinterpret_cast<std::uintptr_t>(found.data()),
                      .most_found = found.size(),
                      .required = category,
                      .reported = category};
         request.start < pages.end; request.start = request.walk_end) {
      const int count = ioctl(pagemap_, pagemap_scan, &request);
      if (count < 0) return false;
      std::for_each_n(found.begin(), count, visit);
    }
    return true;
  }

  int faults_, pagemap_ = -1;
};

/// Tells whether some bytes have changed. Their pages may hold other things, so the bytes on one
/// that was written are hashed again.
class Watch {
public:
  explicit Watch(std::vector<std::span<const std::byte>> spans) {
    std::ranges::sort(spans, {}, [](auto span) { return span.data(); });
    std::map<std::uintptr_t, Share> own;
    for (auto span : spans)
      while (!span.empty()) {
        const auto address = reinterpret_cast<std::uintptr_t>(span.data());
        const std::size_t bytes = std::min(span.size(), page_size() - address % page_size());
        own[address - address % page_size()].spans.push_back(span.first(bytes));
        span = span.subspan(bytes);
      }
    for (const auto& [page, share] : own) {
      if (stretches_.empty() || stretches_.back().end != page) stretches_.push_back({page, page});
      stretches_.back().end += page_size();
    }
    is_intact_ =
        stretches_.size() <= most_stretches && !may_be_written_unseen() &&
        std::ranges::all_of(stretches_, [](Pages it) { return PageTable::instance().enrol(it); });
    if (!is_intact()) return;
    for (auto& [page, share] : own) {
      share.watch = this;
      share.first_hash = share.hash();
      shares_.push_back(all_shares().emplace(page, std::move(share)));
    }
  }
  Watch(const Watch&) = delete;
  ~Watch() {
    for (const auto share : shares_) all_shares().erase(share);
  }

  bool is_intact() {
    for (const Pages pages : stretches_)
      if (is_intact_ && !PageTable::instance().take_written(pages, recheck)) distrust(pages);
    return is_intact_;
  }

private:
  /// What a Watch has of one page.
  struct Share {
    std::uint64_t hash() const {
      std::uint64_t hash = 0;
      for (const auto span : spans) hash = XXH3_64bits_withSeed(span.data(), span.size(), hash);
      return hash;
    }

    Watch* watch = nullptr;
    std::vector<std::span<const std::byte>> spans;
    std::uint64_t first_hash = 0;
  };
  using Shares = std::multimap<std::uintptr_t, Share>;

  static std::size_t page_size() { return getpagesize(); }
  static Shares& all_shares() {
    static auto* const by_page = new Shares;
    return *by_page;
  }
  static auto shares_of(Pages pages) {
    return std::ranges::subrange(all_shares().lower_bound(pages.start),
                                 all_shares().lower_bound(pages.end));
  }

  // A page is reported once, so the news goes to every Watch that has a share of it.
  static void recheck(Pages written) {
    for (const auto& [page, share] : shares_of(written))
      if (share.watch->is_intact_) share.watch->is_intact_ = share.hash() == share.first_hash;
  }
  void distrust(Pages pages) {
    is_intact_ = false;
    for (const auto& [page, share] : shares_of(pages)) share.watch->is_intact_ = false;
  }

  std::vector<Pages> stretches_;
  std::vector<Shares::iterator> shares_;
  bool is_intact_ = false;
};

struct Memo {
  std::uint64_t digest = 0;
  /// How often in a row that has come out, and how often it must before it is watched.
  std::size_t streak = 0, patience = 2;
  std::unique_ptr<Watch> watch;
  bool is_used = true;
};

std::map<Subject, Memo>& all_memos() {
  static auto* const known = new std::map<Subject, Memo>;
  return *known;
}

Memo* memo_of(const Subject& subject) {
  const auto found = all_memos().find(subject);
  return found == all_memos().end() ? nullptr : &found->second;
}

} // namespace

void Sources::add(Address first, std::size_t bytes) {
  if (are_all) spans.emplace_back(first, bytes);
}

std::optional<std::uint64_t> memos::recall(const Subject& subject) {
  Memo* memo = memo_of(subject);
  if (!memo || !memo->watch) return std::nullopt;
  if (memo->watch->is_intact()) {
    ++memo->streak;
    memo->is_used = true;
    return memo->digest;
  }
  memo->patience = memo->streak < recalls_that_pay ? 4 * memo->patience : Memo().patience;
  memo->streak = 0;
  memo->watch.reset();
  return std::nullopt;
}

bool memos::wants_sources(const Subject& subject) {
  const Memo* memo = memo_of(subject);
  return memo && memo->streak >= memo->patience && PageTable::instance().works();
}

void memos::note(const Subject& subject, std::uint64_t digest, Sources* sources) {
  Memo& memo = all_memos()[subject];
  memo.streak = digest == memo.digest && !sources ? memo.streak + 1 : 0;
  memo.digest = digest;
  memo.is_used = true;
  if (!sources) return;
  if (sources->are_all)
    memo.watch = std::make_unique<Watch>(std::move(sources->spans));
  else
    memo.patience *= 4;
}

void memos::age() {
  static std::size_t digests = 0;
  if (++digests % digests_in_a_lifetime != 0) return;
  std::erase_if(all_memos(), [](const auto& entry) { return !entry.second.is_used; });
  for (auto& entry : all_memos()) entry.second.is_used = false;
}

void memos::forget_all() { all_memos().clear(); }

} // namespace hpcweave::weaving
