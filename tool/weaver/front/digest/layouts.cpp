#include "weaver/front/digest/layouts.hpp"

#include "safety/knowledge.hpp"

#include <clang/AST/RecordLayout.h>
#include <clang/AST/VTableBuilder.h>

namespace hpcweave::weaver::digest {

using namespace clang;
using weaving::BlindSpot;

namespace {

constexpr std::size_t address_size = sizeof(void*);

bool has_layout(QualType type) {
  return !type->isIncompleteType() && !type->isFunctionType() && !type->isDependentType() &&
         !type->isUndeducedType() && type->isConstantSizeType();
}

bool owns_all_parts(QualType type, llvm::DenseSet<const Type*>& seen) {
  const Type* element = type->getBaseElementTypeUnsafe()->getUnqualifiedDesugaredType();
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (const RecordDecl* plain = element->getAsRecordDecl(); plain && !record)
    return llvm::all_of(plain->fields(),
                        [&](auto* it) { return owns_all_parts(it->getType(), seen); });
  if (!record) return element->isArithmeticType() || element->isEnumeralType();
  if (!seen.insert(element).second) return true;
  const auto owns = [&](QualType part) { return owns_all_parts(part, seen); };
  if (is_standard(*record))
    return !is_standard(record, {"shared_ptr", "weak_ptr", "span", "basic_string_view", "function",
                                 "reference_wrapper", "any", "__normal_iterator", "unique_ptr"}) &&
           llvm::all_of(type_arguments(*record), owns);
  return record->hasDefinition() && !record->isPolymorphic() &&
         llvm::all_of(record->bases(), [&](auto& it) { return owns(it.getType()); }) &&
         llvm::all_of(record->fields(),
                      [&](auto* it) { return !it->isMutable() && owns(it->getType()); });
}

} // namespace

bool owns_its_value(QualType type) {
  llvm::DenseSet<const Type*> seen;
  return owns_all_parts(type, seen);
}

unsigned LayoutTable::reserve(std::size_t size, std::size_t alignment) {
  out_.types.push_back({Shape::opaque, 0, 0, size, alignment, 0, 0});
  return out_.types.size() - 1;
}

unsigned LayoutTable::fill(unsigned index, const Draft& draft) {
  weaving::Layout& layout = out_.types[index];
  layout.shape = draft.shape;
  layout.first_part = out_.parts.size();
  layout.parts = draft.parts.size();
  layout.detail = draft.detail;
  llvm::append_range(out_.parts, draft.parts);
  return index;
}

unsigned LayoutTable::add(QualType type) {
  type = type.getCanonicalType().getUnqualifiedType();
  if (const auto known = indices_.find(type.getTypePtr()); known != indices_.end())
    return known->second;
  if (!has_layout(type)) {
    const unsigned index = indices_[type.getTypePtr()] = reserve(0, 1);
    if (const RecordDecl* record = type->getAsRecordDecl();
        record && (is_users(*record) || is_third_partys(*record)))
      fill(index, {Shape::incomplete, {}, definition_key(*record)});
    return type->isArrayType() ? fill(index, unreadable(BlindSpot::variable)) : index;
  }

  const TypeInfoChars extent =
      ast_.getTypeInfoInChars(type->isReferenceType() ? ast_.VoidPtrTy : type);
  const unsigned index = reserve(extent.Width.getQuantity(), extent.Align.getQuantity());
  indices_[type.getTypePtr()] = index;
  // While its parts are added, a type that they lead back to must not pass for opaque.
  out_.types[index].shape = Shape::record;
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && record->isLambda()) {
    fill_closure(index, *record);
    return index;
  }
  const Draft found = draft(type);
  if (found.holds_resized) out_.types[index].size = 0;
  return fill(index, found);
}

unsigned LayoutTable::add(const NamedDecl& named, QualType type) {
  const QualType pointer = type.getNonReferenceType();
  if (!pointer->isObjectPointerType()) return add(type);
  Draft found = draft_pointer(pointer->getPointeeType());
  for (Part& element : found.parts) element.field = passing_key(named);
  const unsigned index = fill(reserve(address_size, address_size), found);
  if (!type->isReferenceType()) return index;
  return fill(reserve(address_size, address_size), {Shape::reference, {{0, index, 0}}});
}

unsigned LayoutTable::add_addresses(ArrayRef<QualType> types) {
  Draft record{Shape::record};
  for (const auto [index, type] : llvm::enumerate(types))
    if (!type.isNull())
      record.parts.push_back({index * address_size, add(ast_.getLValueReferenceType(type)), 0});
  return fill(reserve((types.size() + 1) * address_size, address_size), record);
}

LayoutTable::Draft LayoutTable::draft(QualType type) {
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl()) return draft_class(*record);
  if (const RecordDecl* structure = type->getAsRecordDecl())
    return with_fields({structure->isUnion() ? Shape::overlay : Shape::record}, *structure);
  if (const auto* atomic = type->getAs<AtomicType>()) return draft(atomic->getValueType());
  if (const ConstantArrayType* array = ast_.getAsConstantArrayType(type))
    return {Shape::array,
            {{0, add(array->getElementType()), 0}},
            array->getZExtSize(),
            is_resized(array->getElementType())};
  if (const auto* complex = type->getAs<ComplexType>())
    return {Shape::array, {{0, add(complex->getElementType()), 0}}, 2};
  if (const auto* vector = type->getAs<VectorType>())
    return {Shape::array, {{0, add(vector->getElementType()), 0}}, vector->getNumElements()};
  if (type->isFunctionPointerType() || type->isFunctionReferenceType()) return {Shape::code};
  if (type->isMemberFunctionPointerType())
    return {Shape::record,
            {{0, fill(reserve(address_size, address_size), {Shape::code}), 0},
             {address_size, add(ast_.getPointerDiffType()), 0}}};
  if (type->isReferenceType()) return {Shape::reference, {{0, add(type->getPointeeType()), 0}}};
  if (type->isPointerType()) return draft_pointer(type->getPointeeType());
  if (type->isRealFloatingType())
    return {Shape::bytes, {}, llvm::APFloat::getSizeInBits(ast_.getFloatTypeSemantics(type)) / 8};
  if (type->isIntegralOrEnumerationType() || type->isMemberDataPointerType())
    return {Shape::bytes, {}, std::uint64_t(ast_.getTypeSizeInChars(type).getQuantity())};
  return {};
}

LayoutTable::Draft LayoutTable::draft_pointer(QualType target) {
  const Key indexing = indexing_key(target);
  pointers.insert(indexing);
  if (target->isVoidType()) return {Shape::erased, {}, restoring_key()};
  return {Shape::pointer, {{0, add(target), 0}}, indexing};
}

LayoutTable::Draft LayoutTable::draft_class(const CXXRecordDecl& record) {
  if (record.isInvalidDecl()) return {};
  const bool is_library = is_standard(record);
  if (is_library)
    if (std::optional<Draft> known = draft_library_class(record)) return *known;
  if (is_library ? record.isUnion() || record.isDynamicClass() : is_handle(type_of(record)))
    return {};

  Draft found{record.isUnion() ? Shape::overlay : Shape::record, {}, record.isPolymorphic()};
  for (const CXXBaseSpecifier& base : record.bases())
    if (found.holds_resized |= is_resized(base.getType()); !found.holds_resized)
      found.parts.push_back(part_for(record, base));
    else if (!is_handle(base.getType()))
      found.parts.push_back({0, add_unreadable(BlindSpot::closure), 0});
  return with_fields(std::move(found), record);
}

LayoutTable::Draft LayoutTable::with_fields(Draft found, const RecordDecl& record) {
  const bool always_count = is_standard(record) || is_hpcweaves(record);
  const bool is_polymorphic = found.detail != 0;
  for (const FieldDecl* field : record.fields()) {
    const QualType type = field->getType();
    const bool is_located =
        !std::exchange(found.holds_resized, found.holds_resized || is_resized(type));
    if (field->isUnnamedBitField() || is_left_out(*field) || is_opaque(add(type))) continue;
    const Key key = always_count ? 0 : key_of(*field);
    if (!is_located)
      found.parts.push_back({0, add_unreadable(BlindSpot::closure), key});
    else if (field->isBitField())
      add_bit_field(*field, key, found.parts);
    else
      found.parts.push_back({offset_of(*field), key != 0 ? add(*field, type) : add(type), key});
  }
  std::erase_if(found.parts, [&](const Part& part) { return is_opaque(part.type); });
  if (found.parts.empty() && !is_polymorphic) found.shape = Shape::opaque;
  return found;
}

weaving::Part LayoutTable::part_for(const CXXRecordDecl& record, const CXXBaseSpecifier& base) {
  const CXXRecordDecl* inner = base.getType()->getAsCXXRecordDecl();
  const unsigned type = add(base.getType());
  if (!base.isVirtual())
    return {std::size_t(ast_.getASTRecordLayout(&record).getBaseClassOffset(inner).getQuantity()),
            type, 0};
  // Where it lies depends on the whole object, which this may not be.
  auto& tables = *cast<ItaniumVTableContext>(record.getASTContext().getVTableContext());
  const std::uint64_t before = -tables.getVirtualBaseOffsetOffset(&record, inner).getQuantity();
  return {0, fill(reserve(1, 1), {Shape::virtual_base, {{0, type, 0}}, before}), 0};
}

void LayoutTable::add_bit_field(const FieldDecl& field, Key key, std::vector<Part>& parts) {
  const std::uint64_t first = ast_.getFieldOffset(&field);
  const std::uint64_t width = field.getBitWidth()->EvaluateKnownConstInt(ast_).getZExtValue();
  std::map<std::size_t, std::uint64_t> masks;
  for (std::uint64_t bit = first; bit < first + width; ++bit) masks[bit / 8] |= 1U << bit % 8;
  for (const auto& [offset, mask] : masks)
    parts.push_back({offset, fill(reserve(1, 1), {Shape::bits, {}, mask}), key});
}

void LayoutTable::fill_closure(unsigned index, const CXXRecordDecl& closure) {
  llvm::DenseSet<const ValueDecl*> named;
  for (const FunctionDecl* function : call_operators(closure))
    for (const ValueDecl* local : calls_.own_uses(*function).locals) named.insert(local);

  const std::optional<std::vector<Capture>> captures = marks_.pin(closure);
  bool is_known = captures.has_value();
  bool misses_captures = !is_known && !closure.captures().empty();
  std::size_t end = 0, alignment = 1;
  // By name, since an assertion may change the order of the captures.
  std::multimap<StringRef, Part> parts;
  for (const auto [variable, type] : captures.value_or(std::vector<Capture>())) {
    const unsigned member = variable ? add(*variable, type) : add(type);
    const weaving::Layout layout = out_.types[member];
    const std::size_t offset = llvm::alignTo(end, layout.alignment);
    // A constant is the same in every run, and a reference to it may dangle.
    const bool is_fixed =
        variable && is_constant(*variable) && variable->getType()->isArithmeticType();
    if (named.contains(variable) && !is_fixed && !(variable && is_left_out(*variable))) {
      misses_captures |= !is_known;
      parts.insert({variable ? variable->getName() : "", {offset, member, 0}});
      captured.insert(variable);
    } else {
      parts.insert({"", {offset, member, weaving::never_read}});
    }
    is_known &= layout.size != 0;
    end = offset + layout.size;
    alignment = std::max(alignment, layout.alignment);
  }

  Draft found{Shape::record};
  llvm::append_range(found.parts, llvm::make_second_range(parts));
  fill(index, misses_captures ? unreadable(BlindSpot::closure) : found);
  weaving::Layout& layout = out_.types[index];
  layout.size = is_known ? llvm::alignTo(std::max<std::size_t>(end, 1), alignment) : 0;
  if (!is_known) return;
  layout.alignment = alignment;
  layout.mark = marks_.key_of_type(type_of(closure));
}

bool LayoutTable::is_resized(QualType type) {
  const unsigned index = add(type);
  return has_layout(type) && !type->isReferenceType() &&
         out_.types[index].size != std::size_t(ast_.getTypeSizeInChars(type).getQuantity());
}

/// hpcweave's own classes are values, such as a Vec, or else they lead to what each process has for
/// itself, such as a Store.
bool LayoutTable::is_handle(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || record->isLambda() || !(is_hpcweaves(*record) || is_standard(*record)))
    return false;
  const auto [entry, is_new] = handles_.try_emplace(record, false);
  if (!is_new) return entry->second;
  if (is_standard(*record))
    return entry->second = is_standard(record, {"unique_ptr", "shared_ptr", "weak_ptr", "function",
                                                "span", "atomic"}) ||
                           llvm::any_of(type_arguments(*record),
                                        [&](QualType it) { return leads_elsewhere(it); });
  return entry->second =
             !record->hasDefinition() || record->isDynamicClass() ||
             llvm::any_of(record->bases(), [&](auto& it) { return is_handle(it.getType()); }) ||
             llvm::any_of(record->fields(),
                          [&](auto* it) { return leads_elsewhere(it->getType()); });
}

bool LayoutTable::leads_elsewhere(QualType type) {
  const Type* element = type->getBaseElementTypeUnsafe();
  return element->isPointerType() || element->isReferenceType() || is_handle(type);
}

bool LayoutTable::is_left_out(const ValueDecl& declaration) const {
  return changed_.contains(cast<ValueDecl>(declaration.getCanonicalDecl())) ||
         safety::is_vouched_for(declaration);
}

std::size_t LayoutTable::offset_of(const FieldDecl& field) const {
  return ast_.getFieldOffset(&field) / ast_.getCharWidth();
}

} // namespace hpcweave::weaver::digest
