// As PTX, a kernel that evaluates the generated functions. As a program, it runs that kernel from
// the file argv[1] on argv[2] inputs, and compares the results with its own.

#ifdef __CUDA__

#pragma clang force_cuda_host_device begin
#include "operations.hpp"

#include "generated.hpp"
#pragma clang force_cuda_host_device end

extern "C" __attribute__((global)) void evaluate_all(const Word* in, Word* out) {
  const int i = __nvvm_read_ptx_sreg_ctaid_x() * 64 + __nvvm_read_ptx_sreg_tid_x();
  evaluate(in + 3 * i, out + function_count * i);
}

#else

#include "host.hpp"
#include "operations.hpp"

#include "generated.hpp"

Word random_word() { return Word(mrand48()) << 32 ^ unsigned(mrand48()); }

/// Often an edge case of some type.
Word random_input() {
  constexpr double infinity = __builtin_inf();
  constexpr double reals[] = {0.0,      -0.0,      0.5,    -1.5,  2.5,
                              infinity, -infinity, 5e-324, 1e-40, 0x1p63};
  switch (lrand48() % 6) {
  case 0: return bits(reals[lrand48() % 10]);
  case 1: return bits((drand48() - 0.5) * double(Word(1) << lrand48() % 64));
  case 2: return (Word(1) << (8 << lrand48() % 4) - 1) + lrand48() % 3 - 1;
  case 3: return lrand48() % 9 - 4;
  default: return random_word();
  }
}

int main(int, char** argv) {
  constexpr int most = 2048;
  static Word in[most][3], out[most][function_count];
  const int count = std::atoi(argv[2]);
  for (auto& arguments : in)
    for (Word& argument : arguments) argument = random_input();

  open_device();
  const DevicePointer device_in = allocate(sizeof in), device_out = allocate(sizeof out);
  check(cuMemcpyHtoDAsync_v2(device_in, in, sizeof in, nullptr));
  launch(load(argv[1]), "evaluate_all", count / 64, 64, nullptr, device_in, device_out);
  check(cuMemcpyDtoHAsync_v2(out, device_out, sizeof out, nullptr));

  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    Word expected[function_count];
    evaluate(in[i], expected);
    for (int f = 0; f < function_count; ++f)
      if (out[i][f] != expected[f] && ++wrong < 10)
        std::printf("f%d(%#llx, %#llx, %#llx) differs\n", f, in[i][0], in[i][1], in[i][2]);
  }
  std::printf("%d of %d results differ\n", wrong, count * function_count);
  return wrong > 0;
}

#endif
