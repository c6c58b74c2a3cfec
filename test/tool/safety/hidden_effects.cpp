// State of each thread, and code that runs without being named.
// RUN: %diagnose %S/Inputs/concurrent.ah

#include "Inputs/blocks.hpp"

#include <bit>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>
#include <streambuf>
#include <string>
#include <thread>
#include <unistd.h>
#include <unordered_map>
#include <vector>

thread_local double rate;
thread_local const double constant = 2;
double current_rate() { return rate; } // CHECK: [[@LINE]]:[[#]]: error: 'rate' has a value for each thread

void threads(const std::string& text) {
  const double copy = rate;
  for (Block& block : blocks()) {
    block.cells[0] = rate; // CHECK: [[@LINE]]:[[#]]: error: 'rate' has a value for each thread
    block.cells[0] = current_rate();
    block.id = errno; // CHECK: [[@LINE]]:[[#]]: error: 'errno' has a value for each thread
    block.id = getpid(); // CHECK: [[@LINE]]:[[#]]: error: 'getpid' tells one process or thread from another
    block.id = int(std::uintptr_t(block.cells)); // CHECK: [[@LINE]]:[[#]]: error: an address becomes a number
    static const int first = block.id; // CHECK: [[@LINE]]:[[#]]: error: 'first' is set by whichever block comes first
    std::thread([] {}).detach(); // CHECK-COUNT-2: [[@LINE]]:[[#]]: error: '{{.*}}' runs a thread of its own
    asm("nop"); // CHECK: [[@LINE]]:[[#]]: error: cannot check assembly
    asm("" ::: "memory");
    block.cells[0] = copy + constant + std::stod(text) + (std::uintptr_t(block.cells) % 64 == 0);
  }
}

void layout(const std::shared_ptr<int>& shared, const std::weak_ptr<int>& weak,
            const std::unordered_map<const void*, int>& ids) {
  for (Block& block : blocks()) {
    block.id = signgam; // CHECK: [[@LINE]]:[[#]]: error: 'signgam' is set by every thread's lgamma
    block.id = std::hash<const void*>{}(&block); // CHECK: [[@LINE]]:[[#]]: error: an address becomes a number
    block.id = std::hash<std::shared_ptr<int>>{}(shared); // CHECK: [[@LINE]]:[[#]]: error: an address becomes a number
    block.id = std::bit_cast<long>(&block); // CHECK: [[@LINE]]:[[#]]: error: an address becomes a number
    std::memcpy(&block.id, &block.cells, 4); // CHECK: [[@LINE]]:[[#]]: error: an address becomes a number
    union { const void* address; long number; } both{&block};
    block.id = both.number; // CHECK: [[@LINE]]:[[#]]: error: an address becomes a number
    block.id = *(const int*)&block.cells; // CHECK: [[@LINE]]:[[#]]: error: an address becomes a number
    block.id = reinterpret_cast<const long&>(block.cells); // CHECK: [[@LINE]]:[[#]]: error: an address becomes a number
    block.id = shared.use_count(); // CHECK: [[@LINE]]:[[#]]: error: '{{.*}}use_count' also counts the copies
    block.id = weak.use_count(); // CHECK: [[@LINE]]:[[#]]: error: '{{.*}}use_count' also counts the copies
    int sign = 0;
    block.cells[0] = lgamma_r(block.cells[0], &sign) + std::lgamma(2.5);
    block.id = sign + std::hash<int>{}(block.id) + ids.at(shared.get()) + weak.expired();
  }
}

int count;
struct InUnique { ~InUnique() { ++count; } }; // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
struct InShared { ~InShared() { ++count; } }; // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
struct InVector { ~InVector() { ++count; } }; // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
struct InOptional { ~InOptional() { ++count; } }; // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
void release(int* cell) { delete cell, ++count; } // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
int counting_order(const void*, const void*) { return ++count; } // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
std::string numbered() { return std::to_string(++count); } // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
void clean_up(int*) { ++count; } // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
struct Sink : std::streambuf {
  int overflow(int) override { return ++count; } // CHECK: [[@LINE]]:[[#]]: error: 'count' is written
};

struct Quiet {
  std::vector<int> values;
  ~Quiet() { values.clear(); }
};
int order(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

void unnamed_calls() {
  for (Block& block : blocks()) {
    const auto unique = std::make_unique<InUnique>();
    const auto shared = std::make_shared<InShared>();
    const std::vector<InVector> many(2);
    const std::optional<InOptional> maybe(std::in_place);
    const std::shared_ptr<int> released(new int, release);
    [[gnu::cleanup(clean_up)]] int cleaned = 0;
    Sink sink;
    int values[2] = {block.id, 1};
    std::qsort(values, 2, sizeof(int), counting_order);
    if (block.id < 0) throw std::runtime_error(numbered());

    const auto quiet = std::make_pair(std::make_unique<Quiet>(), std::make_shared<Quiet>());
    const std::vector<Quiet> quiet_ones(2);
    std::qsort(values, 2, sizeof(int), order);
  }
}

template <int Depth> int deep() {
  if constexpr (Depth == 0)
    return 0;
  else
    return deep<Depth - 1>(); // CHECK: [[@LINE]]:[[#]]: error: {{.*}} the calls are too many or too deep
}

void past_the_limit() {
  for (Block& block : blocks()) block.id = deep<300>();
}
