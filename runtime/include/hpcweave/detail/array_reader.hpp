/// Fills a field from a file, block by block.
///
/// Reading is a step, with its faults as a reduction. So every task learns of a fault that one
/// meets. A replay skips that step, so the serial code also hands over a sample of the file.
#pragma once

#include <hpcweave/collect.hpp>
#include <hpcweave/detail/hand_over.hpp>
#include <hpcweave/detail/stored_array.hpp>

#include <bit>

namespace hpcweave::detail {

struct NpySource {};
struct Hdf5Source {
  std::string dataset;
};
struct RawSource {
  output::Format number;
  Index offset;
  std::endian byte_order;
};
struct FrameSource {
  Index frame;
  std::string name;
};

struct ArrayRequest {
  std::string path;
  std::variant<NpySource, Hdf5Source, RawSource, FrameSource> source;
  std::string axes;
  bool convert = false;
};

/// Stands for what `request` will read: the part that it asks for, and the size and a sample of its
/// file, which is read as the program's own inputs are. A series may grow, so it is known by name.
std::string describe(const ArrayRequest& request);

class ArrayReader {
public:
  ArrayReader(const StoredArray& array, const ArrayRequest& request);
  ArrayReader(const ArrayReader&) = delete;
  ~ArrayReader();

  void declare(Step& step);
  /// In the kernel of `block`. The first call opens the file.
  HPCWEAVE_PARALLEL_SAFE void read(const Block& block);
  /// After the step. Throws the fault of the first block that had one, or gives a frame's time.
  double finish() const;

private:
  class Copier;

  StoredArray array_;
  std::unique_ptr<Copier> copier_;
  std::mutex mutex_;
  BlockId first_failed_ = std::numeric_limits<BlockId>::max();
  Collect<char> faults_; ///< each ends with a null
  Max<double> time_;
};

template <class Field>
double read_array(Field& field, const ArrayRequest& request, std::source_location site) {
  static_assert(!std::is_const_v<Field>, "a file cannot be read into a field that is const");
  const StoredArray array = stored_array(field);
  ArrayReader reader(array, request);
  // No task may look at the file before the lead has finished writing it.
  once([] {});
  receive(site, describe(request), array.store.name());
  Env& env = array.store.env();
  reader.declare(env.begin(site));
  env.run([&](const Block& block) { reader.read(block); });
  return reader.finish();
}

} // namespace hpcweave::detail
