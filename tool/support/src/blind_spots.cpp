#include "blind_spots.hpp"

#include <hpcweave/weaving/digest_hints.hpp>

#include <atomic>
#include <set>
#include <string>

namespace hpcweave::weaving {
namespace {

std::atomic<const char*> first_met = nullptr;

constexpr const char* text_of(BlindSpot spot) {
  switch (spot) {
  case BlindSpot::array:
    return "a pointer or an iterator into an array of unknown length, such as one that a shared "
           "library has allocated; use a std::span or the container, or a reference for one object";
  case BlindSpot::erased:
    return "a void* that no woven code has made from another pointer; cast it before this line, "
           "to a reference or a std::span";
  case BlindSpot::iterator:
    return "the iterator of a map or a set, and steps such iterators; use the container";
  case BlindSpot::library_class:
    return "an object of the standard library's that hides its values, such as the iterator of a "
           "list or a deque; use the container, or a reference to the element";
  case BlindSpot::overlay:
    return "a union in which a pointer lies over other members; use a std::variant";
  case BlindSpot::closure:
    return "a lambda whose captures cannot be located, or what follows one in a class; list its "
           "captures by name, and make none of them an array of variable length";
  case BlindSpot::namesakes:
    return "an instantiation that cannot be told from another; give different names to the types "
           "that they are made with";
  case BlindSpot::dynamic_type:
    return "a std::function, a std::any or a base class that stands for a type without a name, "
           "such as a template's instance for a lambda; wrap that in a lambda, or use it directly";
  case BlindSpot::variable:
    return "a variable that no other code can name in full, such as a static of a function "
           "template or an array without a length; make it const, or capture its value";
  case BlindSpot::initialiser:
    return "a local static whose initialiser reads a variable that has since changed, so that its "
           "value depends on which rank reaches it when; compute it before, and capture it";
  case BlindSpot::nesting:
    return "unordered containers that lead to each other more than four deep; use a std::vector, "
           "or a std::map whose keys are numbers";
  }
  return nullptr;
}

} // namespace

void give_up(BlindSpot spot) { give_up(text_of(spot)); }

void give_up(const char* text) {
  if (!first_met) first_met = text;
}

bool has_given_up() { return first_met != nullptr; }

void blame_plain_variable(const char* name) {
  static auto& texts = *new std::set<std::string>;
  const std::string text = std::string(name) +
                           ", by way of a source that is not woven, and that is or holds " +
                           first_met.load() + "; or weave that source, or vouch for the call";
  first_met = texts.insert(text).first->c_str();
}

KeptBlindSpot::KeptBlindSpot() : kept_(first_met) {}
KeptBlindSpot::~KeptBlindSpot() { first_met = kept_; }

const char* take_blind_spot() { return first_met ? first_met.exchange(nullptr) : nullptr; }

} // namespace hpcweave::weaving
