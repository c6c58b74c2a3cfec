#include "carrier.hpp"

#include <hpcweave/detail/exceptions.hpp>

#include <cxxabi.h>

#include <algorithm>
#include <memory>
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

/// What comes first in a packed exception. Its value follows if it is portable.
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

/// Null if this program has no way to make it.
std::exception_ptr remake(ByteView packed) {
  ByteReader reader(packed);
  const Label label = Label::read(reader);
  for (const Carrier& carrier : all_carriers())
    if (label.is_portable && carrier.type->name() == label.type && carrier.origin == label.origin)
      return carrier.unpack(reader);
  return nullptr;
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
  const auto [type, message] = describe(exception);
  for (const Carrier& carrier : all_carriers()) {
    if (*carrier.type != *type) continue;
    Bytes packed = Label{true, type->name(), carrier.origin, message}.bytes();
    ByteWriter writer(packed);
    carrier.pack(exception, writer);
    const Description copy = describe(remake(packed));
    if (*copy.type == *type && copy.message == message) return packed;
  }
  return Label{false, type->name(), {}, message}.bytes();
}

bool is_portable(ByteView packed) { return ByteReader(packed).value<bool>(); }

std::exception_ptr unpack_exception(ByteView packed) {
  if (std::exception_ptr exception = remake(packed)) return exception;
  ByteReader reader(packed);
  const Label label = Label::read(reader);
  stop_with(Error("an exception of type '", demangled(label.type), "'",
                  label.message.empty() ? "" : " (" + label.message + ")",
                  " cannot be carried to another rank or run; throw a standard exception or, from "
                  "woven code, a class that holds only numbers, strings and vectors of numbers"));
}

bool program_may_catch() {
  return &hpcweave_is_woven == nullptr || &hpcweave_has_handler != nullptr;
}

} // namespace hpcweave::detail
