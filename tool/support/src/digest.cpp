#include <hpcweave/weaving/digest_library.hpp>

#include "arrays.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

namespace hpcweave::weaving {
namespace {

/// A container of more elements than this is first known by a sample of as many.
constexpr std::size_t sample_size = 32;
/// Containers are read whole until this much work has been done, in bytes or their equivalent.
constexpr std::size_t free_work = std::size_t{256} << 20;
/// After that, those that have one sample may go unread for their age divided by this,
constexpr std::size_t age_per_pause = 8;
/// but no longer than it takes for each digest to cost about this much.
constexpr std::size_t work_per_digest = std::size_t{64} << 10;
constexpr std::size_t work_per_object = 64;
constexpr std::size_t max_samples_kept = 4096;
/// How many pointers are followed in a row: in a sample, and before the stack is spared.
constexpr int shallow_depth = 3, max_depth = 256;

std::mutex mutex;
std::size_t work_done = 0;

struct History {
  std::size_t age = 0;   ///< how many digests have met the sample
  std::size_t pause = 0; ///< how many more digests stop at the sample
};

std::unordered_map<std::uint64_t, History>& histories() {
  static auto& by_sample = *new std::unordered_map<std::uint64_t, History>;
  return by_sample;
}

class Walk {
public:
  enum class Extent {
    whole,
    shallow, ///< follows few pointers, so its result does not depend on what came before
    sample,  ///< likewise, and takes containers by their samples
  };

  Walk(const Reader& reader, Extent extent) : reader_(&reader), extent_(extent) {}

  std::uint64_t digest(const Selection& type, Address object) {
    add(type, object);
    return finish();
  }

  std::uint64_t digest_with_variables(Address object) {
    add_with_variables(*reader_, object);
    return finish();
  }

private:
  struct Postponed {
    const Reader* reader;
    const Selection* type;
    Address object;
  };

  std::uint64_t finish() {
    while (!postponed_.empty()) {
      const Postponed next = postponed_.back();
      postponed_.pop_back();
      reader_ = next.reader;
      add(*next.type, next.object);
    }
    return digest_;
  }

  void add_number(std::uint64_t number) { digest_ = mix(digest_, number); }

  void add_bytes(Address first, std::size_t count) {
    add_number(XXH3_64bits(first, count));
    work_done += count;
  }

  void add_with_variables(const Reader& reader, Address object) {
    const Reader* outer = std::exchange(reader_, &reader);
    follow(reader.type(), object);
    // Units list their variables in the order in which they were linked.
    std::uint64_t sum = 0;
    const std::uint64_t before = digest_;
    for (const Reader::Variable& variable : reader.variables()) {
      digest_ = variable.key;
      follow(*variable.type, address_of(variable.address()));
      sum += digest_;
    }
    digest_ = mix(before, sum);
    reader_ = outer;
  }

  void add(const Selection& type, Address object) {
    work_done += work_per_object;
    const auto part = [&](std::size_t index) { return object + type.members[index].offset; };
    switch (type.shape) {
    case Shape::opaque: return;
    case Shape::bytes: return add_bytes(object, type.detail);
    case Shape::bits: return add_number(load<std::uint8_t>(object) & type.detail);
    case Shape::record:
    case Shape::overlay:
      for (const auto& [offset, member] : type.members) add(*member, object + offset);
      return;
    case Shape::array: return add_row(type.element(), part(0), type.detail);
    case Shape::reference: return follow(type.element(), load(part(0)));
    case Shape::pointer: return add_pointer(type, load(object));
    case Shape::code: return add_code(load<void (*)()>(object));
    case Shape::range:
      return add_row(type.element(), load(part(0)),
                     (load(part(1)) - load(part(0))) / type.element().size);
    case Shape::counted:
      return follow_row(type.element(), load(part(0)), load<std::size_t>(part(1)));
    case Shape::bit_range:
      return add_bits(type.element(), load(part(0)), load(part(1)), load<unsigned>(part(2)));
    case Shape::deque:
    case Shape::ring:
    case Shape::chain:
    case Shape::tree: return add_linked(type, object);
    case Shape::optional:
      add_number(load<bool>(part(1)));
      return load<bool>(part(1)) ? add(type.element(), part(0)) : void();
    case Shape::variant: {
      const std::size_t index =
          type.detail == 1 ? load<std::uint8_t>(part(0)) : load<std::uint16_t>(part(0));
      add_number(index);
      if (index + 1 < type.members.size()) add(*type.members[index + 1].type, part(index + 1));
      return;
    }
    case Shape::function: return add_function(target_of(type, object));
    }
  }

  /// Whether to look at what lies behind one more pointer.
  bool may_enter(const Selection& type, Address object) {
    if (type.is_flat) return true;
    return extent_ == Extent::whole ? seen_.emplace(object, &type).second : depth_ < shallow_depth;
  }

  void follow(const Selection& declared, Address object) {
    add_number(object != nullptr);
    if (!object || !may_enter(declared, object)) return;
    const Selection* type = &declared;
    if (declared.shape == Shape::record && declared.detail != 0) {
      // The Itanium ABI keeps the way to the whole object, and its type, before the vtable.
      const Address table = load(object);
      const auto [unit, root] = Reader::find(load<const std::type_info*>(table - sizeof table));
      if (root) {
        add_number(root->name);
        type = &reader_->select(*unit, root->type);
        object += load<std::ptrdiff_t>(table - 2 * sizeof table);
      }
    }
    if (depth_ >= max_depth) return postponed_.push_back({reader_, type, object});
    ++depth_;
    add(*type, object);
    --depth_;
  }

  void add_pointer(const Selection& pointer, Address object) {
    const Selection& type = pointer.element();
    if (!object || type.shape == Shape::opaque || type.size == 0)
      return add_number(object != nullptr);
    work_done += 16 * work_per_object;
    const std::optional<Array> array = array_around(object);
    if (array && array->is_deleted) return;
    const bool stands_for_array = array && (pointer.detail != 0 || pointer.is_iterator) &&
                                  (object - array->bytes.data()) % type.size == 0;
    if (!stands_for_array)
      return !pointer.is_iterator && is_mapped(object, type.size) ? follow(type, object) : void();
    const std::span bytes = array->bytes;
    add_number(object - bytes.data());
    if (is_mapped(bytes.data(), bytes.size()))
      follow_row(type, bytes.data(), bytes.size() / type.size);
  }

  /// For a view, whose elements may lead back to it.
  void follow_row(const Selection& element, Address first, std::size_t count) {
    if (!element.is_flat && !may_enter(element, first + count * element.size - 1)) return;
    ++depth_;
    add_row(element, first, count);
    --depth_;
  }

  void add_code(void (*function)()) {
    const auto& functions = Catalogue::instance().functions;
    const auto listed = functions.find(function);
    add_number(listed == functions.end() ? function != nullptr : listed->second);
  }

  void add_function(FunctionTarget target) {
    add_number(target.object != nullptr);
    const auto [unit, root] = Reader::find(target.type);
    if (!root) return;
    add_number(root->name);
    add_with_variables(*Reader::find(*unit, root->key), target.object);
  }

  void add_bits(const Selection& word, Address first, Address last, unsigned rest) {
    add_row(word, first, (last - first) / word.size);
    add_number(rest);
    if (rest != 0) add_number(load<unsigned long>(last) & ((1UL << rest) - 1));
  }

  void add_row(const Selection& element, Address first, std::size_t count) {
    add_number(count);
    if (count == 0 || element.shape == Shape::opaque) return;
    const auto add_all = [&] {
      if (element.is_dense()) return add_bytes(first, count * element.size);
      for (std::size_t i = 0; i < count; ++i) add(element, first + i * element.size);
    };
    const bool is_cheap =
        element.is_dense() && count * element.size <= work_per_digest && extent_ != Extent::sample;
    if (count <= sample_size || is_cheap) return add_all();
    std::vector<Address> sample(sample_size);
    for (std::size_t i = 0; i < sample_size; ++i)
      sample[i] = first + (2 * i + 1) * count / (2 * sample_size) * element.size;
    add_large(element, sample, count, add_all);
  }

  void add_linked(const Selection& container, Address object) {
    const Selection& element = container.element();
    const bool is_ordered = container.detail == 0;
    const auto add_all = [&] {
      const std::vector<Address> all = linked_elements(container, object, SIZE_MAX);
      add_number(all.size());
      std::uint64_t sum = 0;
      for (const Address each : all) {
        if (is_ordered)
          add(element, each);
        else
          sum += digest_apart(element, each, std::max(extent_, Extent::shallow));
      }
      add_number(sum);
    };
    std::vector<Address> sample = linked_elements(container, object, sample_size + 1);
    if (sample.size() <= sample_size) return add_all();
    if (!is_ordered) sample.clear();
    const bool has_count = container.members.size() > 1 && container.shape != Shape::deque;
    add_large(element, sample,
              has_count ? load<std::size_t>(object + container.members[1].offset) : 0, add_all);
  }

  std::uint64_t digest_apart(const Selection& type, Address object, Extent extent) const {
    Walk walk(*reader_, extent);
    if (extent_ != Extent::whole) walk.depth_ = depth_;
    return walk.digest(type, object);
  }

  /// Reads all of a container whose sample is new, and otherwise as often as its size allows.
  template <class AddAll>
  void add_large(const Selection& element, std::span<const Address> sample, std::size_t count,
                 const AddAll& add_all) {
    std::uint64_t known_by = count;
    for (const Address each : sample)
      known_by = mix(known_by, digest_apart(element, each, Extent::sample));
    add_number(known_by);
    if (extent_ == Extent::sample) return;
    if (extent_ == Extent::shallow || work_done < free_work) return add_all();

    if (histories().size() >= max_samples_kept) histories().clear();
    History& history = histories()[known_by];
    const std::size_t age = ++history.age;
    if (history.pause > 0) {
      --history.pause;
      return;
    }
    const std::size_t before = work_done;
    add_all();
    // The elements may have cleared the histories.
    histories()[known_by].pause =
        std::min(age / age_per_pause, (work_done - before) / work_per_digest);
  }

  const Reader* reader_;
  Extent extent_;
  std::uint64_t digest_ = 0;
  int depth_ = 0;
  std::set<std::pair<Address, const Selection*>> seen_;
  std::vector<Postponed> postponed_;
};

} // namespace

bool list_unit(const Layouts& unit) {
  const std::scoped_lock lock(mutex);
  for (const Node* node = unit.nodes; node->key != 0; ++node)
    Catalogue::instance().edges.emplace(node->key,
                                        std::span(unit.edges + node->first_edge, node->edges));
  return true;
}

bool list_global(const Layouts& unit, unsigned global, const volatile void* (*address)()) {
  const std::scoped_lock lock(mutex);
  const auto [key, type] = unit.globals[global];
  Catalogue::instance().variables.insert({key, {&unit, type, address}});
  return true;
}

bool list_type(const Layouts& unit, const std::type_info* type, Key (*key)(), std::size_t size) {
  const std::scoped_lock lock(mutex);
  if (type) Catalogue::instance().types.insert({type, {&unit, key}});
  Catalogue::instance().sizes.emplace(size, key);
  return true;
}

bool list_function(Key name, void (*function)()) {
  const std::scoped_lock lock(mutex);
  Catalogue::instance().functions.emplace(function, name);
  return true;
}

const Reader* find_reader(const Layouts& unit, Key key, std::size_t size) {
  const std::scoped_lock lock(mutex);
  const Reader* reader = Reader::find(unit, key);
  return reader && reader->type().size == size ? reader : nullptr;
}

std::uint64_t digest_object(const Reader* reader, const volatile void* object) {
  if (!reader) return 0;
  const std::scoped_lock lock(mutex);
  return Walk(*reader, Walk::Extent::whole).digest_with_variables(address_of(object));
}

} // namespace hpcweave::weaving
