// The kernels of scenarios.cpp. Each takes an array of words and a number.

#define KERNEL(name) extern "C" __attribute__((global)) void name(Word* data, long n)
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))

using Word = unsigned long long;

DEVICE int thread() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE int global_thread() {
  return __nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + thread();
}

// Accesses, which are right or wrong by `n`.

__attribute__((constant)) Word table[2] = {5, 6};
DEVICE Word counter = 40;
extern SHARED Word dynamic[];

KERNEL(store_at) { data[n] = 1; }
KERNEL(load_bytes_in) { data[0] = *reinterpret_cast<Word*>(reinterpret_cast<char*>(data) + n); }
KERNEL(follow) { data[0] = *reinterpret_cast<Word*>(n ? n : data[1]); }
KERNEL(store_and_ldg) { data[n] = __nvvm_ldg_ull(data + 1); }
KERNEL(read_table) { data[0] = table[n] + ++counter; }
KERNEL(write_table) {
  Word* volatile hidden = table;
  *hidden = data[n];
}
KERNEL(use_shared) {
  SHARED volatile Word first[4], second[4];
  second[0] = 1;
  first[n] = 2;
  data[0] = first[n] + second[0];
}
KERNEL(use_dynamic) { data[0] = dynamic[n]; }
KERNEL(use_local) {
  volatile Word few[4] = {};
  data[0] = few[n];
}
KERNEL(trap_in) {
  if (global_thread() == n) __builtin_trap();
}

[[gnu::noinline]] DEVICE Word descend(Word n) { return n == 0 ? 1 : descend(n - 1) % 1000 + 1; }
KERNEL(recurse) { data[0] = descend(n); }

// Races, each beside its repair.

KERNEL(count_racily) { ++data[0]; }
KERNEL(count_atomically) { __atomic_fetch_add(data, 1, __ATOMIC_RELAXED); }
KERNEL(last_writer) { data[0] = global_thread(); }

KERNEL(rotate) {
  SHARED volatile Word passed[64];
  passed[thread()] = thread();
  if (n) __syncthreads();
  if (passed[(thread() + 1) % 64] == Word(thread() + 1) % 64)
    __atomic_fetch_add(data, 1, __ATOMIC_RELAXED);
}

KERNEL(take_lock) {
  volatile Word* shared = data;
  while (__atomic_exchange_n(data + 1, 1, __ATOMIC_RELAXED)) {
  }
  shared[0] = shared[0] + 1;
  shared[1] = 0;
}

KERNEL(atomics) {
  const unsigned id = global_thread();
  __atomic_fetch_max(data, id, __ATOMIC_RELAXED);
  __atomic_fetch_min(reinterpret_cast<long*>(data + 1), -long(id), __ATOMIC_RELAXED);
  __atomic_fetch_xor(data + 2, id, __ATOMIC_RELAXED);
  __atomic_fetch_add(reinterpret_cast<unsigned char*>(data + 3) + 1, 1, __ATOMIC_RELAXED);
  __nvvm_atom_add_gen_d(reinterpret_cast<double*>(data + 4), 0.5);
  __nvvm_atom_inc_gen_ui(reinterpret_cast<unsigned*>(data + 5), 9);
  __nvvm_atom_dec_gen_ui(reinterpret_cast<unsigned*>(data + 6), 9);
  __atomic_fetch_or(data + 7, 1 << id % 5, __ATOMIC_RELAXED);
}

// Meetings. Threads from `n` on exit at once, and thread 9 tells what it has learnt.

KERNEL(shuffles) {
  const int id = thread();
  if (id >= n) return;
  int sum = id;
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __nvvm_shfl_sync_bfly_i32(-1, sum, distance, 31);
  constexpr int in_eights = 24 << 8;
  const int learnt[] = {sum,
                        __nvvm_shfl_sync_up_i32(-1, id, 2, 0),
                        __nvvm_shfl_sync_up_i32(-1, id, 2, in_eights),
                        __nvvm_shfl_sync_down_i32(-1, id, 7, 31),
                        __nvvm_shfl_sync_down_i32(-1, id, 7, in_eights | 31),
                        __nvvm_shfl_sync_idx_i32(-1, id, 3, 31),
                        __nvvm_shfl_sync_idx_i32(-1, id, 3, in_eights | 31),
                        __nvvm_redux_sync_add(id, -1)};
  if (id == 9)
    for (int i = 0; i < 8; ++i) data[i] = unsigned(learnt[i]);
}

KERNEL(votes) {
  const int id = thread();
  if (id >= n) return;
  const unsigned same_parity = 0x55555555 << id % 2;
  const unsigned learnt[] = {
      __nvvm_vote_ballot_sync(-1, id % 4 == 0), __nvvm_vote_all_sync(-1, id < 12),
      __nvvm_vote_any_sync(-1, id == 20),       __nvvm_vote_uni_sync(same_parity, id % 2),
      __nvvm_match_any_sync_i32(-1, id / 4),    unsigned(__nvvm_bar0_popc(id % 2)),
      unsigned(__nvvm_bar0_and(id < 12)),       unsigned(__nvvm_bar0_or(id == 40))};
  if (id == 9)
    for (int i = 0; i < 8; ++i) data[i] = learnt[i];
}

KERNEL(miss_each_other) {
  if (thread() < n) __nvvm_bar_warp_sync(-1);
  __syncthreads();
}

KERNEL(diverge) {
  if (thread() < n)
    asm volatile("bar.sync 0; // one");
  else
    asm volatile("bar.sync 0; // another");
}

// Where PTX defines what C++ does not.

KERNEL(roundings) {
  const double third = double(n) / 3;
  const float reals[] = {__nvvm_d2f_rm(third), __nvvm_d2f_rp(third), __nvvm_div_rz_f(n, 3),
                         float(n - 1) / float(data[0])};
  for (int i = 0; i < 4; ++i) data[i] = __builtin_bit_cast(unsigned, reals[i]);
  data[4] = __nvvm_d2i_rz(third * 1e20);
  data[5] = __nvvm_d2ui_rz(-third * 9);
  data[6] = __nvvm_d2i_rn(n + 1.5);
  asm("shl.b64 %0, %1, %2;" : "=l"(data[7]) : "l"(n), "r"(int(n + 63)));
}
