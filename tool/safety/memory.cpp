#include "memory.hpp"

#include "knowledge.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/LambdaCapture.h>

namespace hpcweave::safety {
namespace {

using namespace clang;

bool is_pointer_like(const Type& type) {
  return type.isPointerType() || type.isReferenceType() || type.isMemberFunctionPointerType();
}

const LambdaCapture* capture_in(const FieldDecl& field) {
  const auto* closure = dyn_cast<CXXRecordDecl>(field.getParent());
  return closure && closure->isLambda() ? closure->getCapture(field.getFieldIndex()) : nullptr;
}

const CXXRecordDecl* defined_class(const Type& type) {
  const CXXRecordDecl* record = type.getAsCXXRecordDecl();
  return record ? record->getDefinition() : nullptr;
}

} // namespace

Object* Memory::shared(const NamedDecl* name, bool is_behind_pointer) {
  Object*& object = shared_[{name, is_behind_pointer}];
  if (!object) object = &objects_.emplace_back(Object{Owner::shared, name, is_behind_pointer});
  return object;
}

Object* Memory::function(const FunctionDecl& function) {
  Object*& object = functions_[&function];
  if (!object) object = make_local();
  object->function = &function;
  return object;
}

Places Memory::address_of(const Places& targets) {
  Places addresses;
  for (Object* target : targets) {
    if (!target->address) {
      target->address = make_local();
      target->address->pointees.insert(target);
    }
    addresses.insert(target->address);
  }
  return addresses;
}

Places Memory::pointees(const Places& pointers) {
  Places targets;
  for (Object* pointer : pointers) {
    switch (pointer->owner) {
    case Owner::body: targets.set_union(pointer->pointees); break;
    case Owner::shared: targets.insert(shared(pointer->name, /*is_behind_pointer=*/true)); break;
    case Owner::granted: targets.insert(pointer); break;
    }
  }
  return targets;
}

Object* Memory::field_storage(Object& object, const FieldDecl& field) {
  if (object.owner == Owner::body) {
    Object*& part = object.fields[&field];
    if (!part) part = make_local();
    return part;
  }
  // What a closure captured is the user's, whoever has kept the closure since.
  if (const LambdaCapture* capture = capture_in(field))
    return shared(capture->capturesVariable() ? capture->getCapturedVar() : nullptr);
  if (object.owner == Owner::granted) return &object;
  // `v.x` is known as `v`, and so are the insides of a vector `v`.
  const bool is_better_name =
      field.getIdentifier() && (!object.name || author_of(field) > author_of(*object.name));
  return is_better_name ? shared(&field) : &object;
}

Places Memory::field_storage(const Places& objects, const FieldDecl& field) {
  Places parts;
  for (Object* object : objects) parts.insert(field_storage(*object, field));
  return parts;
}

Places Memory::member(const Places& objects, const FieldDecl& field) {
  Places storage = field_storage(objects, field);
  if (!field.getType()->isReferenceType()) return storage;
  Places referents;
  for (Object* reference : storage) {
    if (reference->owner == Owner::body)
      referents.set_union(reference->pointees);
    else
      referents.insert(reference);
  }
  return referents;
}

void Memory::initialise_member(const Places& objects, const FieldDecl& field, const Places& value) {
  const bool is_reference = field.getType()->isReferenceType();
  copy(field_storage(objects, field), is_reference ? address_of(value) : value, field.getType());
}

void Memory::copy(const Places& targets, const Places& value, QualType type) {
  if (value.empty() || !holds_pointers(type)) return;
  const Type& element = *type->getBaseElementTypeUnsafe();
  if (const CXXRecordDecl* record = defined_class(element)) {
    for (const CXXBaseSpecifier& base : record->bases()) copy(targets, value, base.getType());
    for (const FieldDecl* field : record->fields())
      if (holds_pointers(field->getType()))
        initialise_member(targets, *field, member(value, *field));
    return;
  }
  const Places more = pointees(value);
  for (Object* target : targets)
    if (target->owner == Owner::body) merge(target->pointees, more);
}

bool Memory::holds_pointers(QualType type) {
  const Type& element = *type->getBaseElementTypeUnsafe();
  const CXXRecordDecl* record = defined_class(element);
  if (!record) return is_pointer_like(element);
  if (const auto known = holds_pointers_.find(record); known != holds_pointers_.end())
    return known->second;
  const bool holds =
      llvm::any_of(record->bases(), [&](auto& base) { return holds_pointers(base.getType()); }) ||
      llvm::any_of(record->fields(), [&](auto* field) { return holds_pointers(field->getType()); });
  return holds_pointers_[record] = holds;
}

} // namespace hpcweave::safety
