#include "carrier.hpp"

#include <hpcweave/detail/exceptions.hpp>

#include <cxxabi.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <set>

// The weaver defines the first in every unit, and the second in those that have a handler.
extern "C" [[gnu::weak]] const char hpcweave_is_woven;
extern "C" [[gnu::weak]] const char hpcweave_has_handler;

namespace hpcweave::detail {
namespace {

struct Description {
  const std::type_info* type;
  std::string message;
};

Description describe(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    return {abi::__cxa_current_exception_type(), error.what()};
  } catch (...) {
    return {abi::__cxa_current_exception_type(), {}};
  }
}

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::vector<Carrier> all_carriers() {
  std::vector<Carrier> carriers = standard_carriers();
  std::ranges::move(woven_carriers(), std::back_inserter(carriers));
  return carriers;
}

/// Null if std::throw_with_nested could not have thrown it.
std::nested_exception* nest_in(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (std::nested_exception& nest) {
    return &nest;
  } catch (...) {
    return nullptr;
  }
}

/// A nest takes the exception that is being handled, and here none is.
const std::nested_exception empty_nest;

std::nested_exception nest_around(const std::exception_ptr& inner) {
  try {
    std::rethrow_exception(inner);
  } catch (...) {
    return {};
  }
}

/// What comes first in a packed exception. If it is portable its value follows, and then any
/// exception that is nested in it.
struct Label {
  bool is_portable = false;
  std::string type, origin, message;

  static Label read(ByteReader& reader) {
    return {reader.value<bool>(), read_text(reader), read_text(reader), read_text(reader)};
  }
  Bytes bytes() const {
    Bytes bytes;
    ByteWriter writer(bytes);
    writer.value(is_portable);
    for (const std::string* text : {&type, &origin, &message}) write_text(writer, *text);
    return bytes;
  }
};

std::exception_ptr remake_with(const Carrier& carrier, ByteReader& reader) {
  std::exception_ptr exception = carrier.unpack(reader);
  if (std::nested_exception* nest = carrier.nests ? nest_in(exception) : nullptr)
    *nest = reader.done() ? empty_nest : nest_around(unpack_exception(reader.rest()));
  return exception;
}

/// Null if this program has no way to make it.
std::exception_ptr remake(ByteView packed) {
  ByteReader reader(packed);
  const Label label = Label::read(reader);
  for (const Carrier& carrier : all_carriers())
    if (label.is_portable && carrier.type->name() == label.type && carrier.origin == label.origin)
      return remake_with(carrier, reader);
  return nullptr;
}

/// Empty unless the bytes give an exception of the same type and message.
std::optional<Bytes> pack_with(const Carrier& carrier, const std::exception_ptr& exception,
                               const Description& original) {
  Bytes packed = Label{true, carrier.type->name(), carrier.origin, original.message}.bytes();
  ByteWriter writer(packed);
  try {
    carrier.pack(exception, writer);
  } catch (...) {
    return std::nullopt;
  }
  const Description copy = describe(remake(packed));
  if (*copy.type != *original.type || copy.message != original.message) return std::nullopt;
  return packed;
}

} // namespace

void write_text(ByteWriter& writer, std::string_view text) {
  writer.value(text.size());
  writer.raw(std::as_bytes(std::span(text)));
}

std::string read_text(ByteReader& reader) {
  const std::vector<char> text = reader.list<char>();
  return {text.begin(), text.end()};
}

const std::string& read_lasting_text(ByteReader& reader) {
  static auto* const texts = new std::set<std::string>;
  return *texts->insert(read_text(reader)).first;
}

Bytes pack_exception(const std::exception_ptr& exception) {
  const Description original = describe(exception);
  const std::nested_exception* nest = nest_in(exception);
  for (const Carrier& carrier : all_carriers()) {
    const bool may_nest = carrier.nests && nest != nullptr;
    if (!may_nest && *carrier.type != *original.type) continue;
    std::optional<Bytes> packed = pack_with(carrier, exception, original);
    if (!packed) continue;
    if (may_nest && nest->nested_ptr()) {
      Bytes inner = pack_exception(nest->nested_ptr());
      if (!is_portable(inner)) return inner;
      ByteWriter(*packed).raw(inner);
    }
    return *packed;
  }
  return Label{false, original.type->name(), {}, original.message}.bytes();
}

bool is_portable(ByteView packed) { return ByteReader(packed).value<bool>(); }

std::exception_ptr unpack_exception(ByteView packed) {
  if (std::exception_ptr exception = remake(packed)) return exception;
  ByteReader reader(packed);
  const Label label = Label::read(reader);
  stop_with(Error("an exception of type '", demangled(label.type), "'",
                  label.message.empty() ? "" : " (" + label.message + ")",
                  " cannot be carried to another rank or run; throw a standard exception or, from "
                  "woven code, a class that holds values, such as numbers, strings and containers, "
                  "in place of pointers"));
}

bool program_may_catch() {
  return &hpcweave_is_woven == nullptr || &hpcweave_has_handler != nullptr;
}

} // namespace hpcweave::detail
