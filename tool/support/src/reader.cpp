#include "reader.hpp"

#include <hpcweave/weaving/plain_units.hpp>

#include <algorithm>

namespace hpcweave::weaving {
namespace {

/// Turns a record whose members follow each other without a gap into one run of bytes.
void merge_members(Selection& record) {
  std::size_t end = 0;
  for (const auto& [offset, type] : record.members) {
    if (type->shape != Shape::bytes || offset != end) return;
    end += type->detail;
  }
  record.shape = end == 0 ? Shape::opaque : Shape::bytes;
  record.detail = end;
}

void make_unreadable(Selection& selection, BlindSpot cause) {
  selection.shape = Shape::unreadable;
  selection.detail = std::uint64_t(cause);
}

} // namespace

const Root* find_root(const Layouts& unit, Key key) {
  for (const Root* root = unit.roots; root->key != 0; ++root)
    if (root->key == key) return root;
  return nullptr;
}

const Reader* Reader::find(const Layouts& unit, Key key) {
  static auto& readers = *new std::map<std::pair<const Layouts*, Key>, Reader>;
  if (const auto known = readers.find({&unit, key}); known != readers.end()) return &known->second;
  const Root* root = find_root(unit, key);
  return root ? &readers.try_emplace({&unit, key}, unit, *root).first->second : nullptr;
}

Reader::Dynamic Reader::find(const std::type_info* type) {
  static auto& found = *new std::unordered_map<const std::type_info*, Dynamic>;
  if (const auto known = found.find(type); known != found.end()) return known->second;
  const auto& types = Catalogue::instance().types;
  const auto listed = types.find(type);
  if (listed == types.end()) {
    const auto& plain_types = Catalogue::instance().plain_types;
    const auto plain = plain_types.find(type);
    return plain == plain_types.end() ? Dynamic()
                                      : Dynamic{plain->second.first, plain->second.second};
  }
  const auto [unit, key] = listed->second;
  return found[type] = {unit, find_root(*unit, key())};
}

Reader::Reader(const Layouts& unit, const Root& root)
    : root_(root), reads_(Catalogue::instance().reads_of(unit, root.key)),
      type_(&select(unit, root.type)) {
  for (const auto& [key, variable] : Catalogue::instance().variables) {
    if (!reads_.contains(key)) continue;
    // Several units may have listed it.
    const auto is_same = [key, address = variable.address()](const Variable& known) {
      return known.key == key && known.address() == address;
    };
    if (std::ranges::none_of(variables_, is_same))
      variables_.push_back({key, variable.address, &select(*variable.unit, variable.type)});
  }
  if (root.name == of_initialiser) return;
  for (const Layouts* other : Catalogue::instance().units)
    for (const Root* it = other->roots; it->key != 0; ++it)
      if (it->name == of_initialiser && uses(it->key))
        initialisers_.push_back(find(*other, it->key));
  for (const auto& [key, text] : Catalogue::instance().out_of_reach)
    if (uses(key) && !can_do_without(key)) out_of_reach_ = text;
}

bool Reader::can_do_without(Key out_of_reach) const {
  const Catalogue& catalogue = Catalogue::instance();
  const auto is_unsteady = [&](const Reader* initialiser) {
    return initialiser->root().key == out_of_reach && initialiser->uses(changeable_variable);
  };
  return (catalogue.variables.contains(out_of_reach) || catalogue.edges.contains(out_of_reach)) &&
         std::ranges::none_of(initialisers_, is_unsteady);
}

const Selection& Reader::select(const Layouts& unit, unsigned type) const {
  const Layout& layout = unit.types[type];
  if (layout.shape == Shape::incomplete)
    for (const Layouts* other : Catalogue::instance().units)
      if (const Root* root = find_root(*other, layout.detail)) return select(*other, root->type);
  const auto [entry, is_new] = selections_.try_emplace(&layout);
  Selection& selection = entry->second;
  if (!is_new) return selection;
  selection = {layout.shape, layout.size, layout.alignment, layout.detail, {}};
  if (layout.mark != 0 && layout.parts > 0 &&
      !Catalogue::instance().has_size(layout.mark, layout.size)) {
    make_unreadable(selection, BlindSpot::closure);
    return selection;
  }

  const std::span parts(unit.parts + layout.first_part, layout.parts);
  if (layout.shape == Shape::record || layout.shape == Shape::overlay) {
    select_members(unit, parts, selection);
    return selection;
  }
  for (const Part& part : parts)
    selection.members.push_back({part.offset, &select(unit, part.type)});
  switch (layout.shape) {
  case Shape::incomplete: selection.shape = Shape::opaque; [[fallthrough]];
  case Shape::opaque:
  case Shape::bytes:
  case Shape::bits: selection.is_flat = true; break;
  case Shape::array: selection.is_flat = selection.element().is_flat; break;
  case Shape::pointer:
    selection.is_iterator = layout.detail == 0;
    if (parts.front().field != 0 && !uses(parts.front().field)) selection.detail = 0;
    [[fallthrough]];
  case Shape::erased:
    if (!reads_.contains(layout.detail)) selection.detail = 0;
    break;
  case Shape::node:
    if (uses(parts.front().field)) make_unreadable(selection, BlindSpot::iterator);
    break;
  case Shape::chain:
  case Shape::tree:
    if (reads_.contains(layout.detail)) selection.detail = 0;
    break;
  default: break;
  }
  return selection;
}

void Reader::select_members(const Layouts& unit, std::span<const Part> parts,
                            Selection& record) const {
  for (const Part& part : parts) {
    if (part.field != 0 && !reads_.contains(part.field)) continue;
    const Selection& member = select(unit, part.type);
    if (member.shape != Shape::opaque) record.members.push_back({part.offset, &member});
  }
  const bool is_polymorphic = record.detail != 0;
  if (is_polymorphic) return;
  record.is_flat = std::ranges::all_of(record.members, [](auto it) { return it.type->is_flat; });
  // Any member that is read may be the live one, and following another would lead anywhere.
  if (record.shape == Shape::overlay && !record.is_flat && record.members.size() > 1)
    return make_unreadable(record, BlindSpot::overlay);
  merge_members(record);
}

} // namespace hpcweave::weaving
