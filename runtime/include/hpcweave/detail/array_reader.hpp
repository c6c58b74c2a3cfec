/// Fills a field from a file, block by block.
///
/// Reading is a step, with its faults as a reduction. So every task learns of a fault that one
/// meets. A replay skips that step, so the serial code also hands over a sample of the file.
#pragma once

#include <hpcweave/detail/hand_over.hpp>
#include <hpcweave/detail/stored_array.hpp>
#include <hpcweave/dsl/collect.hpp>
#include <hpcweave/plan.hpp>

#include <bit>

namespace hpcweave::detail {

struct NpySource {
  std::optional<Index> index;
};
struct Hdf5Source {
  std::string dataset;
  bool as_stored;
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
  std::optional<double> missing{};
};

/// Stands for what `request` will read: the part that it asks for, and the size and a sample of its
/// file, which is read as the program's own inputs are. A series may grow, so it is known by name.
std::string describe(const ArrayRequest& request);
/// The file that holds the values. Empty if there is no such frame.
std::string file_of(const ArrayRequest& request);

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

// These are templates so that only a program that reads arrays compiles them.

/// Gives each element the value that the file has at its address.
template <class = void>
double read_blocks(const StoredArray& array, const ArrayRequest& request,
                   std::source_location site) {
  ArrayReader reader(array, request);
  Env& env = array.store.env();
  reader.declare(env.begin(site));
  env.run([&](const Block& block) { reader.read(block); });
  return reader.finish();
}

/// What brings each element of `block` the value at the address that `numbers` holds for it.
HPCWEAVE_PARALLEL_SAFE std::vector<Transfer> transfers_of_rows(const Store& numbers,
                                                               const Block& block);

/// The rows of a renumbered block may lie all over the file. So each task reads a stretch that is
/// as long as its share, and the rows are then sent to their elements.
template <class = void>
double read_renumbered(const StoredArray& array, const ArrayRequest& request,
                       std::source_location site) {
  Env& env = array.store.env();
  Store rows(env, array.store.name(), array.store.element_size());
  const double time =
      read_blocks({rows, array.format, 1, nullptr, array.is_boolean}, request, site);
  Plan plan(env);
  plan.build([&](const Block& block) { return transfers_of_rows(*array.numbers, block); });
  Step& step = env.begin(site);
  step.reads(rows, plan);
  step.writes(array.store);
  step.cannot_throw();
  step.assists();
  env.run([&](const Block& block) { plan.gather(block, rows, array.store.overwrite(block)); });
  return time;
}

template <class Field>
double read_array(Field& field, const ArrayRequest& request, std::source_location site) {
  static_assert(!std::is_const_v<Field>, "a file cannot be read into a field that is const");
  const StoredArray array = stored_array(field);
  // No task may look at the file before the lead has finished writing it.
  once([] {});
  receive(site, describe(request), array.store.name());
  return array.numbers ? read_renumbered(array, request, site) : read_blocks(array, request, site);
}

} // namespace hpcweave::detail
