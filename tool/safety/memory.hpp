/// The memory that a loop's body can reach, reduced to who owns each object and what each pointer
/// may point to. Order is ignored: a pointer may point to whatever it is ever given. An array is
/// one object, and a class has one for each field.
///
/// What another unit supplies is an unknown object, which stands for any objects until the
/// link-time check learns which.
#pragma once

#include <clang/AST/Type.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <deque>

namespace clang {
class FieldDecl;
class FunctionDecl;
class LambdaCapture;
class RecordDecl;
} // namespace clang

namespace hpcweave::safety {

struct Object;

/// The objects that a glvalue may name, or that hold the value of a prvalue. A value without
/// pointers needs none.
using Places = llvm::SmallSetVector<Object*, 2>;

inline Places only(Object* object) {
  Places places;
  places.insert(object);
  return places;
}

enum class Owner {
  body,    ///< Made by this iteration.
  shared,  ///< Outlives the iteration, as does all that it leads to.
  granted, ///< The loop variable, or what vouched code gave out, with all that it leads to.
  unknown, ///< An operand from another unit, the result of an unseen call, or a part of those.
};

struct Object {
  Owner owner = Owner::body;

  /// What the user knows a shared object as, and whether it lies behind a pointer in that.
  const clang::NamedDecl* name = nullptr;
  bool is_behind_pointer = false;

  /// Set if this stands for a function, or is a callable that a std::function holds.
  const clang::FunctionDecl* function = nullptr;

  Places pointees = {};
  llvm::SmallMapVector<const clang::FieldDecl*, Object*, 2> fields{};
  Object* address = nullptr;

  /// Whether another unit can store pointers in it, and the unknown object for what they point to.
  bool is_exposed = false;
  Object* loaded = nullptr;

  /// The object that it is a field of or, without `field`, was loaded from.
  Object* origin = nullptr;
  const clang::FieldDecl* field = nullptr;

  /// Whether its fields and pointees are objects of their own.
  bool has_parts() const { return owner == Owner::body || owner == Owner::unknown; }
};

/// What `field` holds, if it is a field of a closure.
const clang::LambdaCapture* capture_in(const clang::FieldDecl& field);

class Memory {
public:
  Object* make_local() { return &objects_.emplace_back(); }
  Object* make_unknown();
  Object* shared(const clang::NamedDecl* name, bool is_behind_pointer = false);
  Object* granted() { return &granted_; }
  Object* function(const clang::FunctionDecl& function);

  Places address_of(const Places& targets);
  Places pointees(const Places& pointers);

  /// What `object.field` names: for a reference, its referent.
  Places member(const Places& objects, const clang::FieldDecl& field);

  /// Gives the pointers in `targets`, which are of `type`, the pointees of those in `value`.
  void copy(const Places& targets, const Places& value, clang::QualType type);

  /// `value` is the referent if the field is a reference.
  void initialise_member(const Places& objects, const clang::FieldDecl& field, const Places& value);

  /// Makes each of `pointers` point to `targets` too.
  void point(const Places& pointers, const Places& targets);

  /// Hands `places`, and all that they lead to, to another unit.
  void expose(const Places& places);

  void merge(Places& into, const Places& more) { has_grown_ |= into.set_union(more); }

  /// Whether any set has grown since the last call.
  bool take_growth() { return std::exchange(has_grown_, false); }

private:
  Places field_storage(const Places& objects, const clang::FieldDecl& field);
  Object* field_storage(Object& object, const clang::FieldDecl& field);
  void expose(Object& object);
  Object* load(Object& pointer);
  bool holds_pointers(clang::QualType type);

  std::deque<Object> objects_;
  Object granted_{Owner::granted};
  llvm::DenseMap<std::pair<const clang::NamedDecl*, unsigned>, Object*> shared_;
  llvm::DenseMap<const clang::FunctionDecl*, Object*> functions_;
  llvm::DenseMap<const clang::RecordDecl*, bool> holds_pointers_;
  bool has_grown_ = false;
};

} // namespace hpcweave::safety
