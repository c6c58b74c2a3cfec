/// The dynamic type of an object, for `that` and `target` in units that do not know its class.
///
/// Without virtual functions, a class that a pointcut asks about gets an empty last member, which
/// lists the addresses of its bases while it lives. The bases keep their layout.
#pragma once

#include <hpcweave/weaving/lifetime.hpp>

#include <mutex>
#include <unordered_set>

namespace hpcweave::weaving {

/// The objects of type `Base` that are part of a class which the pointcut with this hash names.
template <unsigned long long question, class Base> class Heirs {
public:
  template <class Owner> static void change(const Owner* owner, bool is_alive) {
    const volatile void* base = (const Base*)owner; // Only this cast reaches a private base.
    const std::lock_guard lock(list().mutex);
    if (is_alive)
      list().objects.insert(base);
    else
      list().objects.erase(base);
  }

  static bool contains(const volatile Base* object) {
    const std::lock_guard lock(list().mutex);
    return list().objects.count(object) > 0;
  }

private:
  struct List {
    std::mutex mutex;
    std::unordered_set<const volatile void*> objects;
  };

  /// It is never destroyed, since the objects may be globals.
  static List& list() {
    static List& list = *new List;
    return list;
  }
};

template <unsigned long long question, class Object> bool is_heir(Object* object) {
  return Heirs<question, std::remove_cv_t<Object>>::contains(object);
}

#if __cpp_rtti
/// The classes that derive from the polymorphic `Base`, and that the pointcut names. Each unit adds
/// those that it knows, before any global is constructed.
template <unsigned long long question, class Base> class Kinds {
public:
  template <class Kind> static void add() {
    static const Test test{[](const volatile Base* object) {
                             return dynamic_cast<const volatile Kind*>(object) != nullptr;
                           },
                           std::exchange(first_, &test)};
  }

  static bool contains(const volatile Base* object) {
    const Test* test = first_;
    while (test && !test->passes(object)) test = test->next;
    return test != nullptr;
  }

private:
  struct Test {
    bool (*passes)(const volatile Base*);
    const Test* next;
  };
  static inline const Test* first_ = nullptr;
};

template <unsigned long long question, class Object> bool is_of_kind(Object* object) {
  return Kinds<question, std::remove_cv_t<Object>>::contains(object);
}
#endif

template <class T, class Object> T* view_as_heir(Object* object) {
  return (T*)const_cast<std::remove_cv_t<Object>*>(object);
}

template <class Owner, class... Lists> struct Heir : Unobtrusive<Heir<Owner, Lists...>> {
  Heir() { change(true); }
  Heir(const Heir&) noexcept : Unobtrusive<Heir>() { change(true); }
  Heir& operator=(const Heir&) = default;
  ~Heir() { change(false); }

private:
  void change(bool is_alive) const {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
    auto* self = static_cast<char*>(weaving::untyped_address(*this));
    const auto* owner = reinterpret_cast<Owner*>(self - __builtin_offsetof(Owner, weave_heir));
#pragma GCC diagnostic pop
    (Lists::change(owner, is_alive), ...);
  }
};

} // namespace hpcweave::weaving
