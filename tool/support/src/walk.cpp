#include "walk.hpp"

#include "arrays.hpp"
#include "blind_spots.hpp"
#include "memos.hpp"

#include <hpcweave/weaving/digest_library.hpp>

// Large tables come from memory, for which xxHash does not look far enough ahead by itself.
#define XXH_PREFETCH_DIST 4096
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <dlfcn.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace hpcweave::weaving {
namespace {

/// A row is remembered in pieces of this size, so that a change has only one hashed again.
constexpr std::size_t bytes_per_piece = std::size_t{1} << 20;
/// What takes less work than this, in bytes or their equivalent, is not worth remembering.
constexpr std::size_t least_work_remembered = std::size_t{64} << 10, work_per_object = 64;
constexpr std::size_t max_padding = 4096;
/// How many pointers are followed in a row before the stack is spared.
constexpr int max_depth = 256;
/// The elements of an unordered container are read each by itself, which in a graph takes
/// exponential time.
constexpr int max_unordered_nesting = 4;

std::size_t work_done = 0;

/// Calls `visit` unless that is already under way for `subject`. A variable may hold a
/// std::function that reads it in turn.
void unless_entered(const volatile void* subject, const std::function<void()>& visit) {
  static auto& entered = *new std::vector<const volatile void*>;
  if (std::ranges::count(entered, subject) > 0) return;
  entered.push_back(subject);
  visit();
  entered.pop_back();
}

/// A function that no unit has listed is known by its place in its file.
Key name_of(void (*function)()) {
  const auto [entry, is_new] = Catalogue::instance().functions.try_emplace(function);
  if (Dl_info module{}; is_new) {
    dladdr(reinterpret_cast<void*>(function), &module);
    entry->second = std::uintptr_t(function) - std::uintptr_t(module.dli_fbase);
  }
  return entry->second;
}

/// Whether the array may consist of elements like the one at `pointer`.
bool is_row_of(const Selection& element, const Array& array, Address pointer) {
  const bool is_in_step = (pointer - array.bytes.data()) % element.size == 0;
  switch (array.kind) {
  case Array::Kind::view:
  case Array::Kind::end:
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
  Walk(const Reader& reader, Memos memos) : reader_(&reader), memos_(memos) {}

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

  void note_source(Address first, std::size_t bytes) {
    if (sources_) sources_->add(first, bytes);
  }
  /// For what depends on more than the bytes that have been noted.
  void note_other_source() {
    if (sources_) sources_->are_all = false;
  }

  void add_with_variables(const Reader& reader, Address object) {
    if (reader.uses(unlisted_variable)) give_up(BlindSpot::variable);
    if (reader.out_of_reach()) give_up(reader.out_of_reach());
    for (const Reader* initialiser : reader.initialisers())
      unless_entered(initialiser, [&] { settle(*initialiser, Memos::kept); });
    const Reader* outer = std::exchange(reader_, &reader);
    follow(reader.type(), object);
    // Units list their variables in the order in which they were linked.
    std::uint64_t sum = 0;
    const std::uint64_t before = digest_;
    for (const Reader::Variable& variable : reader.variables()) {
      digest_ = variable.key;
      const bool was_blind = has_given_up();
      follow(*variable.type, address_of(variable.address()));
      if (has_given_up() && !was_blind)
        if (const char* name = Catalogue::instance().plain_name_of(variable.key))
          blame_plain_variable(name);
      sum += digest_;
    }
    for (auto [late, end] = Catalogue::instance().late_variables.equal_range(&reader.root());
         late != end; ++late) {
      const Catalogue::LateVariable& it = late->second;
      unless_entered(it.address, [&] {
        const std::uint64_t now =
            digest_alone(reader, reader.select(*it.unit, it.type), address_of(it.address), memos_);
        if (now != it.first_digest) sum += now;
      });
    }
    digest_ = mix(before, sum);
    reader_ = outer;
  }

  void add(const Selection& type, Address object) {
    work_done += work_per_object;
    const auto part = [&](std::size_t index) { return object + type.members[index].offset; };
    switch (type.shape) {
    case Shape::opaque:
    case Shape::incomplete: return;
    case Shape::unreadable: return give_up(BlindSpot(type.detail));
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
      note_other_source();
      return follow(type.element(), is_owned(load(part(1))) ? load(part(0)) : nullptr);
    case Shape::virtual_base:
      if (const Address table = load(object))
        add(type.element(), object + load<std::ptrdiff_t>(table - type.detail));
      return;
    case Shape::node: return add_node(type, load(object));
    case Shape::code: return add_number(name_of(load<void (*)()>(object)));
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

  /// Whether to look at what lies behind one more pointer. Of what has been seen, it adds which.
  bool may_enter(const Selection& type, Address object) {
    if (type.is_flat) return true;
    note_other_source();
    for (const Walk* walk = this; walk; walk = walk->outer_)
      if (const auto seen = walk->seen_.find({object, &type}); seen != walk->seen_.end()) {
        add_number(mix(walk->nesting_, seen->second));
        return false;
      }
    seen_.emplace(std::pair(object, &type), seen_.size());
    return true;
  }

  /// Null, and perhaps a blind spot, unless a unit has listed that type.
  Reader::Dynamic add_dynamic_type(const std::type_info* type) {
    note_other_source();
    const Reader::Dynamic found = Reader::find(type);
    add_number(found.root ? found.root->name : type != nullptr);
    if (type && !found.root && reader_->uses(unlisted_class)) give_up(BlindSpot::dynamic_type);
    return found;
  }

  void follow(const Selection& declared, Address object) {
    add_number(object != nullptr);
    if (!object || !may_enter(declared, object)) return;
    if (declared.is_flat) {
      note_source(object, declared.size);
      return add(declared, object);
    }
    const Selection* type = &declared;
    if (declared.shape == Shape::record && declared.detail != 0 && load(object)) {
      // The Itanium ABI keeps the way to the whole object, and its type, before the vtable.
      const Address table = load(object);
      const auto* whole = load<const std::type_info*>(table - sizeof table);
      // It comes from a unit that was compiled without type information.
      if (!whole && reader_->uses(unlisted_class)) give_up(BlindSpot::dynamic_type);
      const auto [unit, root] = add_dynamic_type(whole);
      if (root) {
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
    if (!object || type.shape == Shape::opaque) return add_number(object != nullptr);
    if (type.size == 0) return give_up(BlindSpot::closure);
    note_other_source();
    const std::optional<Array> array = array_around(object);
    if (array && array->kind == Array::Kind::deleted) return;
    const bool is_indexed = pointer.detail != 0 || pointer.is_iterator;
    if (array && is_indexed && is_row_of(type, *array, object)) {
      if (is_mapped(array->bytes.data(), array->bytes.size())) add_array(type, *array, object);
    } else if (!is_mapped(object, type.size)) {
      return;
    } else if (!is_indexed || (array && array->kind == Array::Kind::instances)) {
      if (!array || array->kind == Array::Kind::end) list_object(object, type.size);
      follow(type, object);
    } else if (!is_fixed_text(object)) {
      give_up(BlindSpot::array);
    } else if (type.size == 1) {
      add_row(type, object, std::strlen(reinterpret_cast<const char*>(object)));
    } else if (!pointer.is_iterator) {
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
    note_other_source();
    const std::optional<Array> array = array_around(node);
    if (array && array->kind == Array::Kind::deleted) return;
    const Address element = element_at(iterator, node);
    if (element) list_object(node, element - node);
    follow(iterator.element(), element);
  }

  void add_erased(const Selection& pointer, Address object) {
    add_number(load(object) != nullptr);
    if (!load(object) || pointer.detail == 0) return;
    note_other_source();
    const auto& erased = Catalogue::instance().erased;
    const auto listed = erased.find(load(object));
    if (listed == erased.end()) return give_up(BlindSpot::erased);
    add(reader_->select(*listed->second.unit, listed->second.type), object);
  }

  /// For a view, whose elements may lead back to it.
  void follow_row(const Selection& element, Address first, std::size_t count) {
    if (!element.is_flat && !may_enter(element, first + count * element.size - 1)) return;
    ++depth_;
    add_row(element, first, count);
    --depth_;
  }

  void add_function(FunctionTarget target) {
    if (const auto [unit, root] = add_dynamic_type(target.type); root)
      add_with_variables(*Reader::find(*unit, root->key), target.object);
  }

  void add_content(FunctionTarget content) {
    if (const auto [unit, root] = add_dynamic_type(content.type); root)
      follow(reader_->select(*unit, root->type), content.object);
    else if (content.type)
      give_up(BlindSpot::dynamic_type);
  }

  void add_bits(const Selection& word, Address first, Address last, unsigned rest) {
    add_row(word, first, (last - first) / word.size);
    add_number(rest);
    if (rest == 0) return;
    note_source(last, word.size);
    add_number(load<unsigned long>(last) & ((1UL << rest) - 1));
  }

  void add_row(const Selection& element, Address first, std::size_t count) {
    add_number(count);
    if (count == 0 || element.shape == Shape::opaque) return;
    const std::size_t per_piece = std::max<std::size_t>(bytes_per_piece / element.size, 1);
    for (std::size_t done = 0; done < count; done += per_piece)
      add_piece(element, first + done * element.size, std::min(per_piece, count - done));
  }

  void add_piece(const Selection& element, Address first, std::size_t count) {
    const std::size_t bytes = count * element.size;
    const auto add_all = [&] {
      note_source(first, bytes);
      if (element.is_dense()) return add_bytes(first, bytes);
      for (std::size_t i = 0; i < count; ++i) add(element, first + i * element.size);
    };
    if (!element.is_dense())
      add_remembered({&element, first, count}, add_all);
    else if (bytes >= least_work_remembered)
      add_remembered({nullptr, first, bytes}, add_all);
    else
      add_all();
  }

  void add_linked(const Selection& container, Address object) {
    const Selection& element = container.element();
    const bool is_ordered = container.detail == 0;
    add_remembered({&container, object, 0}, [&] {
      if (container.shape == Shape::deque) note_other_source();
      note_source(object, container.size);
      const std::vector<Address> all = linked_elements(container, object);
      const std::size_t links = size_of_links(container);
      add_number(all.size());
      std::uint64_t sum = 0;
      for (const Address each : all) {
        note_source(each - links, links + element.size);
        if (is_ordered)
          add(element, each);
        else
          sum += digest_apart(element, each);
      }
      add_number(sum);
    });
  }

  /// It does not depend on which other elements have been read.
  std::uint64_t digest_apart(const Selection& element, Address object) const {
    if (nesting_ == max_unordered_nesting) give_up(BlindSpot::nesting);
    if (has_given_up()) return 0;
    Walk walk(*reader_, memos_);
    walk.outer_ = this;
    walk.nesting_ = nesting_ + 1;
    walk.sources_ = sources_;
    return walk.digest(element, object);
  }

  /// Adds what `add_all` would, which is not called if a memo has that.
  void add_remembered(const Subject& subject, const auto& add_all) {
    const std::uint64_t before = std::exchange(digest_, 0);
    if (sources_ || memos_ == Memos::none) {
      add_all();
    } else if (const std::optional<std::uint64_t> known = memos::recall(subject)) {
      digest_ = *known;
    } else {
      Sources sources;
      const std::size_t work_before = work_done;
      if (memos::wants_sources(subject)) sources_ = &sources;
      add_all();
      Sources* noted = std::exchange(sources_, nullptr);
      if (work_done - work_before >= least_work_remembered) memos::note(subject, digest_, noted);
    }
    digest_ = mix(before, digest_);
  }

  const Reader* reader_;
  Memos memos_;
  std::uint64_t digest_ = 0;
  int depth_ = 0;
  /// Each object's number, in the order in which they were met.
  std::map<std::pair<Address, const Selection*>, std::size_t> seen_;
  std::vector<Postponed> postponed_;
  /// The walk that has met the unordered container of which this reads an element.
  const Walk* outer_ = nullptr;
  int nesting_ = 0;
  /// Set while the bytes that are read are wanted for a memo.
  Sources* sources_ = nullptr;
};

} // namespace

std::uint64_t digest_alone(const Reader& reader, const Selection& type, Address object,
                           Memos memos) {
  return Walk(reader, memos).digest(type, object);
}

std::uint64_t digest_with_variables(const Reader& reader, Address object) {
  return Walk(reader, Memos::kept).digest_with_variables(object);
}

void settle(const Reader& initialiser, Memos memos) {
  Catalogue& catalogue = Catalogue::instance();
  const auto compare = [&](const Selection& type, const volatile void* address) {
    const std::uint64_t now = digest_alone(initialiser, type, address_of(address), memos);
    std::uint64_t& first =
        catalogue.settled.try_emplace({initialiser.root().key, address}, now).first->second;
    if (first == now) return;
    first = mix(first, now); // Changing it back mends nothing.
    give_up(BlindSpot::initialiser);
  };
  for (const Reader::Variable& variable : initialiser.variables())
    compare(*variable.type, variable.address());
  for (auto [late, end] = catalogue.late_variables.equal_range(&initialiser.root()); late != end;
       ++late)
    compare(initialiser.select(*late->second.unit, late->second.type), late->second.address);
}

} // namespace hpcweave::weaving
