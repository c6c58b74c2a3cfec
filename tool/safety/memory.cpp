#include "memory.hpp"

#include "knowledge.hpp"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/LambdaCapture.h>

namespace hpcweave::safety {
namespace {

using namespace clang;

/// Longer chains of unknown objects end in one that stands for all the rest.
constexpr unsigned max_loads = 6;

/// A std::function counts as a pointer to its callable.
bool is_pointer_like(const Type& type) {
  return type.isPointerType() || type.isReferenceType() || type.isMemberFunctionPointerType() ||
         is_type_erased_callable(QualType(&type, 0));
}

const RecordDecl* defined_class(const Type& type) {
  const RecordDecl* record = is_pointer_like(type) ? nullptr : type.getAsRecordDecl();
  return record ? record->getDefinition() : nullptr;
}

ArrayRef<CXXBaseSpecifier> bases_of(const RecordDecl& record) {
  const auto* cxx = dyn_cast<CXXRecordDecl>(&record);
  return cxx ? ArrayRef(cxx->bases_begin(), cxx->bases_end()) : ArrayRef<CXXBaseSpecifier>();
}

} // namespace

const LambdaCapture* capture_in(const FieldDecl& field) {
  const auto* closure = dyn_cast<CXXRecordDecl>(field.getParent());
  return closure && closure->isLambda() ? closure->getCapture(field.getFieldIndex()) : nullptr;
}

Object* Memory::make_unknown() {
  Object& object = objects_.emplace_back(Object{Owner::unknown});
  object.is_exposed = true;
  return &object;
}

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
    case Owner::body:
    case Owner::unknown:
      targets.set_union(pointer->pointees);
      if (pointer->is_exposed) targets.insert(load(*pointer));
      break;
    case Owner::shared: targets.insert(shared(pointer->name, /*is_behind_pointer=*/true)); break;
    case Owner::granted: targets.insert(pointer); break;
    }
  }
  return targets;
}

/// A list or a tree leads through the same field again and again, and then to the same object.
Object* Memory::load(Object& pointer) {
  if (pointer.loaded) return pointer.loaded;
  unsigned loads = 0;
  Object* nearest = nullptr;
  for (Object* step = &pointer; step->origin; step = step->origin) {
    if (step->field) continue;
    if (!nearest) nearest = step;
    if (pointer.field && step->origin->field == pointer.field) return pointer.loaded = step;
    if (++loads == max_loads) return pointer.loaded = nearest;
  }
  pointer.loaded = make_unknown();
  pointer.loaded->origin = &pointer;
  return pointer.loaded;
}

void Memory::expose(const Places& places) {
  for (Object* object : places) expose(*object);
}

void Memory::expose(Object& object) {
  if (object.owner != Owner::body || object.is_exposed) return;
  object.is_exposed = has_grown_ = true;
  expose(object.pointees);
  for (const auto& [field, part] : object.fields) expose(*part);
}

void Memory::point(const Places& pointers, const Places& targets) {
  for (Object* pointer : pointers) {
    if (pointer->has_parts()) merge(pointer->pointees, targets);
    if (pointer->is_exposed) expose(targets);
  }
}

Object* Memory::field_storage(Object& object, const FieldDecl& field) {
  if (object.has_parts()) {
    // Only a cast, or a pointer that stands for several, puts a field inside itself.
    for (Object* outer = &object; outer->field; outer = outer->origin)
      if (outer->field == &field) return outer;
    Object*& part = object.fields[&field];
    if (!part) {
      part = &objects_.emplace_back(Object{object.owner});
      part->is_exposed = object.is_exposed;
      part->origin = &object;
      part->field = &field;
    }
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
    if (reference->has_parts())
      referents.set_union(pointees(only(reference)));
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
  if (const RecordDecl* record = defined_class(element)) {
    for (const CXXBaseSpecifier& base : bases_of(*record)) copy(targets, value, base.getType());
    for (const FieldDecl* field : record->fields())
      if (holds_pointers(field->getType()))
        initialise_member(targets, *field, member(value, *field));
    return;
  }
  point(targets, pointees(value));
}

bool Memory::holds_pointers(QualType type) {
  const Type& element = *type->getBaseElementTypeUnsafe();
  const RecordDecl* record = defined_class(element);
  if (!record) return is_pointer_like(element);
  if (const auto known = holds_pointers_.find(record); known != holds_pointers_.end())
    return known->second;
  const bool holds =
      llvm::any_of(bases_of(*record), [&](auto& base) { return holds_pointers(base.getType()); }) ||
      llvm::any_of(record->fields(), [&](auto* field) { return holds_pointers(field->getType()); });
  return holds_pointers_[record] = holds;
}

} // namespace hpcweave::safety
