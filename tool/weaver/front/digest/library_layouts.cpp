#include "weaver/front/digest/iterators.hpp"
#include "weaver/front/digest/layouts.hpp"

#include <clang/AST/RecordLayout.h>

#include <deque>

namespace hpcweave::weaver::digest {

using namespace clang;
using weaving::BlindSpot;
using weaving::Shape;

namespace {

/// A container of libstdc++, and the members that hold what its Shape lists.
struct Container {
  std::vector<StringRef> names;
  Shape shape;
  std::vector<StringRef> members;
};

const Container containers[] = {
    {{"vector"}, Shape::range, {"_M_start", "_M_finish"}},
    {{"basic_string"}, Shape::counted, {"_M_p", "_M_string_length"}},
    {{"basic_string_view"}, Shape::counted, {"_M_str", "_M_len"}},
    {{"span"}, Shape::counted, {"_M_ptr", "_M_extent_value"}},
    {{"valarray"}, Shape::counted, {"_M_data", "_M_size"}},
    {{"initializer_list"}, Shape::counted, {"_M_array", "_M_len"}},
    {{"deque"}, Shape::deque, {"_M_start", "_M_finish"}},
    {{"list"}, Shape::ring, {"_M_node", "_M_size"}},
    {{"forward_list"}, Shape::chain, {"_M_head"}},
    {{"unordered_set", "unordered_multiset", "unordered_map", "unordered_multimap"},
     Shape::chain,
     {"_M_before_begin", "_M_element_count"}},
    {{"set", "multiset", "map", "multimap"}, Shape::tree, {"_M_header", "_M_node_count"}},
    {{"optional"}, Shape::optional, {"_M_value", "_M_engaged"}},
    {{"variant"}, Shape::variant, {"_M_index", "_M_u"}},
    {{"function"}, Shape::function, {"_M_functor", "_M_manager"}},
    {{"any"}, Shape::any, {"_M_manager"}},
    {{"weak_ptr"}, Shape::weak, {"_M_ptr", "_M_refcount"}},
    {{"_Rb_tree_iterator", "_Rb_tree_const_iterator"}, Shape::node, {"_M_node"}},
    {{"_Node_iterator", "_Node_const_iterator"}, Shape::node, {"_M_cur"}},
    {{"shared_ptr"}, Shape::reference, {"_M_ptr"}},
    {{"reference_wrapper"}, Shape::reference, {"_M_data"}},
    {{"ref_view"}, Shape::reference, {"_M_r"}},
    {{"unique_ptr"}, Shape::reference, {"_M_t"}},
};

struct Found {
  std::size_t offset;
  QualType type;
};

/// The outermost member called `name`, in `record` or the library's classes within it.
std::optional<Found> find_member(const CXXRecordDecl& record, StringRef name) {
  const ASTContext& ast = record.getASTContext();
  for (std::deque<Found> waiting{{0, type_of(record)}}; !waiting.empty(); waiting.pop_front()) {
    const auto [offset, type] = waiting.front();
    const CXXRecordDecl* part = type->getAsCXXRecordDecl();
    if (!part || !is_standard(*part)) continue;
    for (const FieldDecl* field : part->fields()) {
      waiting.push_back({offset + ast.getFieldOffset(field) / 8, field->getType()});
      if (field->getName() == name) return waiting.back();
    }
    for (const CXXBaseSpecifier& base : part->bases()) {
      const CharUnits inside =
          ast.getASTRecordLayout(part).getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
      waiting.push_back({offset + inside.getQuantity(), base.getType()});
    }
  }
  return std::nullopt;
}

/// Whether it has a pointer of its own, which may lead to a node or a chunk instead of a value.
bool hides_values(const CXXRecordDecl& record) {
  const bool holds_users_pointers =
      is_standard(&record, {"pair", "_Head_base", "subrange", "reverse_iterator"});
  return !holds_users_pointers && llvm::any_of(record.fields(), [](const FieldDecl* field) {
    return field->getType()->isObjectPointerType();
  });
}

QualType element_of(const CXXRecordDecl& container) {
  for (const NamedDecl* member :
       container.lookup(&container.getASTContext().Idents.get("value_type")))
    if (const auto* alias = dyn_cast<TypedefNameDecl>(member)) return alias->getUnderlyingType();
  const std::vector<QualType> arguments = type_arguments(container);
  return arguments.empty() ? container.getASTContext().VoidTy : arguments.front();
}

} // namespace

std::optional<LayoutTable::Draft> LayoutTable::draft_library_class(const CXXRecordDecl& record) {
  if (const QualType element = iterated_element(type_of(record)); !element.isNull()) {
    pointers.insert(iteration_key(element));
    return Draft{Shape::pointer, {{0, add(element), 0}}};
  }
  // These only point to the library's constants and bookkeeping.
  if (is_standard(&record, {"source_location", "error_code", "locale", "type_index"}))
    return Draft{};
  const Container* container = llvm::find_if(
      containers, [&](const Container& it) { return is_standard(&record, it.names); });
  if (container == std::end(containers))
    return hides_values(record) ? std::optional(unreadable(BlindSpot::library_class))
                                : std::nullopt;
  std::vector<Found> members;
  for (const StringRef name : container->members)
    if (const std::optional<Found> member = find_member(record, name)) members.push_back(*member);
  const QualType element = element_of(record);

  if (record.getName() == "span" && members.size() == 1) {
    const auto& arguments = cast<ClassTemplateSpecializationDecl>(record).getTemplateArgs();
    const Draft row{
        Shape::array, {{0, add(element), 0}}, arguments[1].getAsIntegral().getZExtValue()};
    return Draft{Shape::reference, {{members[0].offset, fill(reserve(1, 1), row), 0}}};
  }
  if (members.size() < container->members.size()) return unreadable(BlindSpot::library_class);

  const bool holds_elements =
      container->shape == Shape::optional || container->shape == Shape::variant;
  if (holds_elements &&
      llvm::any_of(type_arguments(record), [&](QualType it) { return is_resized(it); }))
    return Draft{Shape::unreadable, {}, std::uint64_t(BlindSpot::closure), true};

  Draft found{container->shape};
  for (const Found& member : members) found.parts.push_back({member.offset, add(element), 0});
  switch (found.shape) {
  case Shape::function:
  case Shape::any: return found;
  case Shape::node:
    found.detail = record.getName().starts_with("_Rb_tree");
    found.parts[0].field = iteration_key(type_of(record));
    pointers.insert(iteration_key(type_of(record)));
    break;
  case Shape::variant:
    found.detail = ast_.getTypeSizeInChars(members[0].type).getQuantity();
    found.parts.resize(1);
    for (const QualType alternative : type_arguments(record))
      found.parts.push_back({members[1].offset, add(alternative), 0});
    return found;
  case Shape::reference:
    if (element->isFunctionType()) return Draft{Shape::code};
    // A deleter may come before the pointer.
    found.parts[0].offset += ast_.getTypeSizeInChars(members[0].type).getQuantity() - sizeof(void*);
    if (!element->isIncompleteArrayType()) return found;
    return Draft{Shape::record,
                 {{found.parts[0].offset,
                   add(ast_.getPointerType(ast_.getAsArrayType(element)->getElementType())), 0}}};
  case Shape::range:
    if (!element->isBooleanType()) break;
    return Draft{Shape::bit_range,
                 {{members[0].offset, add(ast_.UnsignedLongTy), 0},
                  {members[1].offset, add(ast_.UnsignedLongTy), 0},
                  {members[1].offset + sizeof(void*), add(ast_.UnsignedIntTy), 0}}};
  case Shape::chain:
  case Shape::tree:
    if (record.getName().starts_with("unordered") ||
        (found.shape == Shape::tree && leads_elsewhere(type_arguments(record).front())))
      found.detail = iteration_key(type_of(record));
    break;
  default: break;
  }
  const bool has_size = out_.types[add(element)].size != 0;
  return has_size || found.shape == Shape::weak ? found : unreadable(BlindSpot::closure);
}

} // namespace hpcweave::weaver::digest
