// The paper's Listing 1: Jacobi iteration for the Laplace equation, in the paper's own spelling.
#include <hpcweave/sgrid/paper.hpp>

#include <bit>
#include <chrono>
#include <cinttypes>
#include <cstdio>

class Sample : SU_Target_SGrid2D<double, 8, 9> {
  using Clock = std::chrono::steady_clock;

  AddrE n = 512;
  int LOOPNUM = 100;
  double alpha = 0.2, beta = 0.2;
  std::atomic<double> seconds = 0;

  void Initialize() override {
    parse_options({{"n", n, "cells along a side", hpcweave::at_least(1)},
                   {"steps", LOOPNUM, "Jacobi steps", hpcweave::at_least(0)}});
    CreateGrid(n, n, 1.0);
    Run(Start);
  }

  template <bool isWarmUp> bool Start() {
    for (auto el : env.get_blocks<isWarmUp>()) {
      InitKernelMacros(el);
      for (AddrE j = 0; j < BLK::Y; ++j) {
        for (AddrE i = 0; i < BLK::X; ++i) {
          const GA_t at = ToGA(LA_t{{i, j}});
          SetD(LA_t{{i, j}}, 1.0 + double((7 * at[0] + 13 * at[1]) % 101) / 101.0);
        }
      }
    }
    return env.refresh<isWarmUp>();
  }

  void Processing() override {
    WarmUp(Kernel);
    const auto start = Clock::now();
    for (int c = 0; c < LOOPNUM; ++c) Run(Kernel);
    seconds = std::chrono::duration<double>(Clock::now() - start).count();
  }

  template <bool isWarmUp> bool Kernel() {
    for (auto el : env.get_blocks<isWarmUp>()) {
      InitKernelMacros(el);
      for (AddrE j = 0; j < BLK::Y; ++j) {
        for (AddrE i = 0; i < BLK::X; ++i) {
          double e_n, e_w, e, e_e, e_s;
          e_n = GetD(LA_t{{i, j - 1}}, j > 0);
          e_w = GetD(LA_t{{i - 1, j}}, i > 0);
          e = GetDD(LA_t{{i, j}});
          e_e = GetD(LA_t{{i + 1, j}}, i + 1 < BLK::X);
          e_s = GetD(LA_t{{i, j + 1}}, j + 1 < BLK::Y);
          auto ans = alpha * e + beta * (e_e + e_w + e_s + e_n);
          SetD(LA_t{{i, j}}, ans);
        }
      }
    }
    return env.refresh<isWarmUp>();
  }

  void Finalize() override {
    std::uint64_t checksum = 0;
    for (AddrE y = 0; y < n; ++y)
      for (AddrE x = 0; x < n; ++x)
        checksum += std::bit_cast<std::uint64_t>(Get(GA_t{{x, y}})) * (2 * (y * n + x) + 1);
    std::printf("glups %.3f checksum %016" PRIx64 "\n", 1e-9 * double(n * n) * LOOPNUM / seconds,
                checksum);
  }
};

#define CUSTOM_TARGET Sample
#include <hpcweave/main.hpp>
