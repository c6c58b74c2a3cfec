#include <hpcweave/weaving/digest_hints.hpp>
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
constexpr std::size_t max_padding = 4096;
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

/// Whether the array may consist of elements like the one at `pointer`.
bool is_row_of(const Selection& element, const Array& array, Address pointer) {
  const bool is_in_step = (pointer - array.bytes.data()) % element.size == 0;
  switch (array.kind) {
  case Array::Kind::view:
  case Array::Kind::elements: return is_in_step;
  case Array::Kind::instances: return is_in_step && element.size == array.instance_size;
  case Array::Kind::block:
    return element.is_dense() ||
           (is_in_step && (element.is_flat || element.shape == Shape::pointer));
  default: return false;
  }
}

/// Where the elements of a block start. Code that aligns them itself leaves a gap that depends on
/// the block's address, and may end that with the address, or with a byte that tells the gap's
/// size.
Address after_padding(std::span<const std::byte> block, Address pointer) {
  const Address first = block.data();
  const std::size_t reach = std::min<std::size_t>(pointer - first, max_padding);
  const std::size_t zeros =
      std::find_if(first, first + reach, [](std::byte it) { return it != std::byte{}; }) - first;
  if (zeros == reach) return first + reach == pointer ? pointer : first;
  const Address word = first + zeros / sizeof first * sizeof first;
  if (word + sizeof first <= pointer && load(word) == first) return word + sizeof first;
  const auto told = std::size_t(first[zeros]);
  return (zeros + 1) % 16 == 0 && (told == zeros || told == zeros + 1) ? first + zeros + 1 : first;
}

class Walk {
public:
  enum class Extent {
    whole,
    shallow, ///< follows few pointers, so its result does not depend on what came before
    steady,  ///< likewise, and takes large containers by their samples
    sample,  ///< likewise, and small ones too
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

  /// It has no effect on other digests, so processes may differ in how often they take it.
  static std::uint64_t steady_digest(const Reader& reader, const Selection& type, Address object) {
    const std::size_t before = work_done;
    const std::uint64_t digest = Walk(reader, Extent::steady).digest(type, object);
    work_done = before;
    return digest;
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
    for (auto [late, end] = Catalogue::instance().late_variables.equal_range(&reader.root());
         late != end; ++late) {
      const auto [unit, index, address, first_digest] = late->second;
      const Selection& type = reader.select(*unit, index);
      if (steady_digest(reader, type, address_of(address)) == first_digest) continue;
      digest_ = 0;
      follow(type, address_of(address));
      sum += digest_;
    }
    digest_ = mix(before, sum);
    reader_ = outer;
  }

  void add(const Selection& type, Address object) {
    work_done += work_per_object;
    const auto part = [&](std::size_t index) { return object + type.members[index].offset; };
    switch (type.shape) {
    case Shape::opaque:
    case Shape::incomplete:
    case Shape::unreadable: return;
    case Shape::bytes: return add_bytes(object, type.detail);
    case Shape::bits: return add_number(load<std::uint8_t>(object) & type.detail);
    case Shape::record:
    case Shape::overlay:
      for (const auto& [offset, member] : type.members) add(*member, object + offset);
      return;
    case Shape::array: return add_row(type.element(), part(0), type.detail);
    case Shape::reference: return follow(type.element(), load(part(0)));
    case Shape::pointer: return add_pointer(type, load(object));
    case Shape::erased: return add_erased(type, object);
    case Shape::weak:
      return follow(type.element(), is_owned(load(part(1))) ? load(part(0)) : nullptr);
    case Shape::virtual_base:
      if (const Address table = load(object))
        add(type.element(), object + load<std::ptrdiff_t>(table - type.detail));
      return;
    case Shape::node: return add_node(type, load(object));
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
    case Shape::any: return add_content(content_of(type, object));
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
    if (declared.shape == Shape::record && declared.detail != 0 && load(object)) {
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
    if (array && array->kind == Array::Kind::deleted) return;
    const bool is_indexed = pointer.detail != 0 || pointer.is_iterator;
    if (array && is_indexed && is_row_of(type, *array, object)) {
      if (is_mapped(array->bytes.data(), array->bytes.size())) add_array(type, *array, object);
    } else if (pointer.is_iterator || !is_mapped(object, type.size)) {
      return;
    } else if (is_indexed && type.size == 1 && is_fixed_text(object)) {
      add_row(type, object, std::strlen(reinterpret_cast<const char*>(object)));
    } else {
      if (!array && extent_ == Extent::whole) list_object(object, type.size);
      follow(type, object);
    }
  }

  void add_array(const Selection& element, const Array& array, Address pointer) {
    const bool may_be_padded = array.kind == Array::Kind::block && element.is_dense();
    const Address first = may_be_padded ? after_padding(array.bytes, pointer) : array.bytes.data();
    add_number(pointer - first);
    if (!may_be_padded) return follow_row(element, first, array.bytes.size() / element.size);

    // The padding that is not before the elements is after them, as zeros.
    const std::size_t sure = array.bytes.size() - std::min(array.bytes.size(), max_padding);
    add_row(element, first, sure / element.size);
    const Address rest = first + sure / element.size * element.size;
    Address end = std::to_address(array.bytes.end());
    while (end > rest && end[-1] == std::byte{}) --end;
    add_number(XXH3_64bits(rest, end - rest));
  }

  void add_node(const Selection& iterator, Address node) {
    const std::optional<Array> array = array_around(node);
    if (array && array->kind == Array::Kind::deleted) return;
    const Address element = element_at(iterator, node);
    if (element && extent_ == Extent::whole) list_object(node, element - node);
    follow(iterator.element(), element);
  }

  void add_erased(const Selection& pointer, Address object) {
    add_number(load(object) != nullptr);
    const auto& erased = Catalogue::instance().erased;
    const auto listed = erased.find(load(object));
    if (pointer.detail != 0 && listed != erased.end())
      add(reader_->select(*listed->second.unit, listed->second.type), object);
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

  void add_content(FunctionTarget content) {
    add_number(content.object != nullptr);
    const auto [unit, root] = Reader::find(content.type);
    if (!root) return;
    add_number(root->name);
    follow(reader_->select(*unit, root->type), content.object);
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
    if (extent_ >= Extent::steady) return;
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
  Catalogue::instance().units.push_back(&unit);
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

bool list_late_global(const Layouts& unit, unsigned global, const volatile void* address) {
  const std::scoped_lock lock(mutex);
  const auto [key, type] = unit.globals[global];
  Catalogue& catalogue = Catalogue::instance();
  for (const Layouts* other : catalogue.units)
    for (const Root* root = other->roots; root->key != 0; ++root) {
      if (!catalogue.reads_of(*other, root->key).contains(key)) continue;
      const Reader reader(*other, *root);
      catalogue.late_variables.insert(
          {root,
           {&unit, type, address,
            Walk::steady_digest(reader, reader.select(unit, type), address_of(address))}});
    }
  return true;
}

void list_erased(const Layouts& unit, Key (*key)(), const volatile void* pointer) {
  if (!pointer || !lists_blocks()) return;
  const std::scoped_lock lock(mutex);
  if (const Root* root = find_root(unit, key()))
    Catalogue::instance().erased[address_of(pointer)] = {&unit, root->type};
  else
    Catalogue::instance().erased.erase(address_of(pointer));
}

void read_large_containers_again() {
  const std::scoped_lock lock(mutex);
  for (auto& entry : histories()) entry.second.pause = 0;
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
