#include <hpcweave/detail/cache.hpp>

#include <unistd.h>

namespace hpcweave::detail {

const CacheSizes& cache_sizes() {
  const auto ask = [](int name, Index usual) {
    const Index known = sysconf(name);
    return known > 0 ? known : usual;
  };
  static const CacheSizes sizes{ask(_SC_LEVEL1_DCACHE_SIZE, 32 << 10),
                                ask(_SC_LEVEL2_CACHE_SIZE, 512 << 10),
                                ask(_SC_LEVEL3_CACHE_SIZE, 0) / ask(_SC_NPROCESSORS_ONLN, 1)};
  return sizes;
}

} // namespace hpcweave::detail
