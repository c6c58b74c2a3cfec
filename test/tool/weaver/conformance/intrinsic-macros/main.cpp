#include <cstdio>
#ifdef __SSE2__
#include <emmintrin.h>
const float* at(const float* p) { return p; }
#define REVERSED(v) _mm_shuffle_ps(v, _mm_setzero_ps(), _MM_SHUFFLE(0, 1, 2, 3))
float first(const float* p) {
  _mm_prefetch(at(p), _MM_HINT_T0);
  return _mm_cvtss_f32(REVERSED(_mm_shuffle_ps(_mm_loadu_ps(at(p)), _mm_loadu_ps(at(p)), 0xe4)));
}
#else
const float* at(const float* p) { return p; }
float first(const float* p) { return at(at(at(p)))[3]; }
#endif
int main() {
  const float values[] = {1, 2, 3, 4};
  std::printf("%g\n", first(values));
}
