#include <hpcweave/weaving/digest_library.hpp>
#include <hpcweave/weaving/plain_units.hpp>

#include "catalogue.hpp"

#include <cstdlib>

namespace hpcweave::weaving {
namespace {

class TableParser {
public:
  explicit TableParser(const char* text) : rest_(text) {}

  /// The tables last as long as the program.
  const Layouts* parse() {
    return new Layouts{table<Layout>(), table<Part>(), table<Node>(),
                       table<Key>(),    table<Root>(), table<Global>()};
  }

private:
  template <class Entry> const Entry* table() {
    auto& entries = *new std::vector<Entry>(next());
    for (Entry& entry : entries) read(entry);
    entries.emplace_back();
    return entries.data();
  }

  void read(Key& it) { it = next(); }
  void read(Layout& it) {
    read_all(it.shape, it.first_part, it.parts, it.size, it.alignment, it.detail, it.mark);
  }
  void read(Part& it) { read_all(it.offset, it.type, it.field); }
  void read(Node& it) { read_all(it.key, it.first_edge, it.edges); }
  void read(Root& it) { read_all(it.key, it.type, it.name); }
  void read(Global& it) { read_all(it.key, it.type); }
  template <class... Members> void read_all(Members&... members) {
    ((members = static_cast<Members>(next())), ...);
  }

  std::uint64_t next() {
    char* end = nullptr;
    const std::uint64_t number = std::strtoull(rest_, &end, 16);
    rest_ = end;
    return number;
  }

  const char* rest_;
};

/// The loader runs one initialiser at a time.
const Layouts* unit_being_loaded = nullptr;

} // namespace

// It is defined here so that the linker takes this file, to which units refer only weakly.
const char* Catalogue::plain_name_of(Key variable) const {
  const auto found = plain_names.find(variable);
  return found == plain_names.end() ? nullptr : found->second;
}

} // namespace hpcweave::weaving

using namespace hpcweave::weaving;

void hpcweave_plain_unit_1(const char* tables) {
  unit_being_loaded = TableParser(tables).parse();
  list_unit(*unit_being_loaded);
}

void hpcweave_plain_variable_1(unsigned global, const char* name,
                               const volatile void* (*address)()) {
  Catalogue::instance().plain_names.emplace(unit_being_loaded->globals[global].key, name);
  list_global(*unit_being_loaded, global, address);
}

void hpcweave_plain_out_of_reach_1(Key key, const char* text) { list_out_of_reach(key, text); }

const volatile void* hpcweave_plain_setting_1(const char* name) { return setting(name); }

void hpcweave_plain_array_1(const volatile void* first, std::size_t bytes) {
  list_array(first, bytes);
}

void hpcweave_plain_type_1(unsigned root, const void* type) {
  Catalogue::instance().plain_types.insert({static_cast<const std::type_info*>(type),
                                            {unit_being_loaded, unit_being_loaded->roots + root}});
}
