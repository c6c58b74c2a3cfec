// A libFuzzer target: any bytes in a NumPy file give an Error, or fill a field without a stray
// access.
#include "../../runtime/src/input/array_axes.hpp"
#include "../../runtime/src/input/numbers.hpp"

#include <sys/mman.h>

using namespace hpcweave;
using namespace hpcweave::input;

namespace {

template <class T> void read_into(const std::string& path, const char* letters) {
  Env env({5, 3, 1}, {2, 2, 1});
  Store store(env, "u", sizeof(T));
  const Format format = Format::of<T>();
  ArrayAxes axes({store, format, 2}, letters);
  const auto file = open_npy(path);
  axes.match(file->layout());
  for (const Block* block : env.owned()) {
    const auto [start, count] = axes.part_for(block->box);
    Bytes numbers(block->box.volume() * format.components * file->layout().number.number_size);
    file->read(start, count, numbers.data());
    convert(numbers, file->layout().number, format);
    axes.scatter(numbers.data(), count, store.current(*block));
  }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  static const int descriptor = memfd_create("fuzz.npy", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  static const detail::File file(descriptor, path);
  file.write(0, {data, size});
  file.truncate(size);
  for (const auto read :
       {read_into<float>, read_into<std::uint64_t>, read_into<std::array<int, 4>>})
    for (const char* letters : {"yx", "cxy"}) {
      try {
        read(path, letters);
      } catch (const Error&) {
        continue;
      }
    }
  return 0;
}
