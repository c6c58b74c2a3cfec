// Kernels in the paper's spelling that do what Listing 1 does not, against a naive loop.
// RUN: hpcweave-c++ -O1 -DHPCWEAVE_CHECKED %s -o %t.serial
// RUN: hpcweave-c++ --aspects=mpi,omp -O1 %s -o %t
// RUN: %layouts '1x2 2x1 3x2 7x1' %t | FileCheck %s
// RUN: not %t.serial --mistake claim 2>&1 | FileCheck %s --check-prefix=CLAIM
// RUN: not %mpirun -n 2 %t --mistake write 2>&1 | FileCheck %s --check-prefix=WRITE
// RUN: not %t.serial --mistake unset 2>&1 | FileCheck %s --check-prefix=UNSET
// RUN: not %t.serial --mistake refresh 2>&1 | FileCheck %s --check-prefix=REFRESH

// Without a far read in the program, large fields commit block by block.
// RUN: hpcweave-c++ --aspects=mpi,omp -O2 -DNEAR_ONLY %s -o %t.near
// RUN: nm -C %t.near | FileCheck %s --check-prefix=PROVED --implicit-check-not=PaperEngine::read
// RUN: env HPCWEAVE_CACHE_MIB=0 %layouts '1x1 3x2' %t.near | FileCheck %s --check-prefix=NEAR
// PROVED: PaperEngine::open
#include <hpcweave/sgrid/paper.hpp>

#include <cstdio>
#include <vector>

class Kernels : public SU_Target_SGrid2D<double, 5, 6> {
  static constexpr AddrE nx = 340, ny = 70;
  std::vector<double> naive = std::vector<double>(nx * ny);
  std::string mistake;
  int step = 0;

  static double outside(GA_t at) { return 0.001 * double(at[0] - 2 * at[1]); }

  void Initialize() override {
    parse_options({{"mistake", mistake, "which mistake to make"}});
    CreateGrid(nx, ny, outside);
    for (AddrE y = mistake == "unset" ? 3 : 0; y < ny; ++y)
      for (AddrE x = 0; x < nx; ++x) Set({{x, y}}, naive[y * nx + x] = double((7 * x + y) % 31));
  }

  // Each rule gives a cell's new value from its neighbours, and says which cells it sets.
  struct Diagonal {
    static bool sets(AddrE /*x*/, AddrE /*y*/) { return true; }
    [[gnu::always_inline]] static double next(const auto& u, int /*step*/) {
      return 0.3 * u(1, 1) + 0.7 * u(-1, 1);
    }
  };
  struct Some : Diagonal {
    static bool sets(AddrE x, AddrE y) { return x < 100 || (x + y) % 2 == 0; }
  };
  struct Far : Diagonal {
    static double next(const auto& u, int /*step*/) { return 0.5 * (u(300, 0) + u(-300, 1)); }
  };
  struct Late : Diagonal {
    static double next(const auto& u, int step) {
      return 0.5 * (u(1, 0) + u(step < 50 ? 0 : 5, step < 50 ? 0 : 40));
    }
  };
  struct Chained : Diagonal {
    static double next(const auto& u, int /*step*/) {
      return u(AddrE(u(AddrE(u(0, 0)) * 9, 3)) * 7, -9);
    }
  };

  template <class Rule> void check(const char* name, int steps) {
    const auto kernel = [&]<bool isWarmUp>() {
      for (auto el : env.get_blocks<isWarmUp>()) {
        InitKernelMacros(el);
        for (AddrE j = 0; j < BLK::Y; ++j)
          for (AddrE i = 0; i < BLK::X; ++i) {
            const GA_t at = ToGA(LA_t{{i, j}});
            const auto u = [&](AddrE dx, AddrE dy) __attribute__((always_inline)) {
              return GetD(LA_t{{i + dx, j + dy}}, false);
            };
            if (Rule::sets(at[0], at[1])) SetD(LA_t{{i, j}}, Rule::next(u, step));
          }
      }
      return env.refresh<isWarmUp>();
    };
    step = 0;
    env.repeat([&] { return kernel.template operator()<true>(); });
    const auto repeats = env.statistics().repeats;
    for (; step < steps; ++step) {
      env.repeat([&] { return kernel.template operator()<false>(); });
      const std::vector<double> old = naive;
      for (AddrE y = 0; y < ny; ++y)
        for (AddrE x = 0; x < nx; ++x) {
          const auto u = [&](AddrE dx, AddrE dy) {
            const AddrE i = x + dx, j = y + dy;
            return i < 0 || i >= nx || j < 0 || j >= ny ? outside({{i, j}}) : old[j * nx + i];
          };
          if (Rule::sets(x, y)) naive[y * nx + x] = Rule::next(u, step);
        }
    }
    int wrong = 0;
    for (AddrE x = 0; x < nx; ++x)
      for (AddrE y = 0; y < ny; ++y) wrong += Get({{x, y}}) != naive[y * nx + x];
    std::printf("%s: %d wrong", name, wrong);
    if (!std::is_same_v<Rule, Late> && !std::is_same_v<Rule, Chained>)
      std::printf(", %d steps ran twice", int(env.statistics().repeats - repeats));
    std::puts("");
  }

  /// Sets cells twice and leaves as many unset, unannounced by any warm-up.
  template <bool isWarmUp> bool Twice() {
    for (auto el : env.get_blocks<isWarmUp>()) {
      InitKernelMacros(el);
      const bool halves = ToGA(LA_t{{0, 0}})[0] == 64;
      for (AddrE j = 0; j < BLK::Y; ++j)
        for (AddrE i = 0; i < BLK::X; ++i)
          SetD(LA_t{{halves ? i / 2 : i, j}}, GetDD(LA_t{{i, j}}) + 1);
    }
    return env.refresh<isWarmUp>();
  }

  template <bool isWarmUp> bool Mistaken() {
    for (auto el : env.get_blocks<isWarmUp>()) {
      InitKernelMacros(el);
      if (el.id == 5)
        SetD(LA_t{{mistake == "write" ? -1 : 0, 0}}, GetD(LA_t{{-1, 2}}, mistake == "claim"));
    }
    return mistake == "refresh" || env.refresh<isWarmUp>();
  }

  void Processing() override {
    // UNSET: paper_kernels.cpp:[[@LINE+4]]: {{.*}} reads, though it was never set, the cell (95, 2), at local address (-1, 2)
    // CLAIM: paper_kernels.cpp:[[@LINE+3]]: the kernel of the block from (96, 0) to (127, 31) claims to hold the cell (95, 2), at local address (-1, 2)
    // WRITE: paper_kernels.cpp:[[@LINE+2]]: {{.*}} sets the cell (95, 0)
    // REFRESH: error: a loop over get_blocks must be followed by refresh
    if (!mistake.empty()) Run(Mistaken);

    const double before = Get({{0, 0}}), moved = Get({{67, 0}}), left = Get({{90, 0}});
    Run(Twice);
    std::printf("twice: %d\n", Get({{0, 0}}) == before + 1 && Get({{65, 0}}) == moved + 1 &&
                                   Get({{90, 0}}) == left);
    // CHECK: twice: 1
    // NEAR: twice: 1
    for (AddrE y = 0; y < ny; ++y)
      for (AddrE x = 0; x < nx; ++x) naive[y * nx + x] = Get({{x, y}});

#ifndef NEAR_ONLY
    check<Chained>("chained", 2);
    check<Far>("far", 5);
    check<Late>("late", 53);
    // CHECK-NEXT: chained: 0 wrong
    // CHECK-NEXT: far: 0 wrong, 0 steps ran twice
    // CHECK-NEXT: late: 0 wrong
#endif
    check<Diagonal>("diagonal", 5);
    check<Some>("some", 5);
    // CHECK-NEXT: diagonal: 0 wrong, 0 steps ran twice
    // CHECK-NEXT: some: 0 wrong, 0 steps ran twice
    // NEAR-NEXT: diagonal: 0 wrong, 0 steps ran twice
    // NEAR-NEXT: some: 0 wrong, 0 steps ran twice
  }
};

#define CUSTOM_TARGET Kernels
#include <hpcweave/main.hpp>
