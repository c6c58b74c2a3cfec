// The program's own exceptions, which are taken apart and put together by the weaver's layouts.
#include "carrier.hpp"

#include <hpcweave/detail/exceptions.hpp>
#include <hpcweave/weaving/thrown.hpp>

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <source_location>
#include <utility>

namespace hpcweave::detail {
namespace {

using weaving::ThrownType;

struct Part {
  char kind = 0;
  std::size_t offset = 0, size = 0;
  std::vector<Part> element = {}; ///< of a sequence
  const weaving::MemberType* member = nullptr;
};

struct Layout {
  std::string file;
  std::vector<Part> parts;
};

std::vector<Part> parse_parts(std::istream& words, const ThrownType& type) {
  std::vector<Part> parts;
  for (Part part; words >> part.kind >> part.offset >> part.size;) {
    if (part.kind == ThrownType::end_of_sequence) break;
    parts.push_back(part);
    if (part.kind == ThrownType::sequence) parts.back().element = parse_parts(words, type);
    if (part.kind == ThrownType::member)
      parts.back().member = &type.members[std::exchange(parts.back().size, 1)];
  }
  return parts;
}

std::size_t end_of(const Part& part) {
  return part.offset + (part.kind == ThrownType::sequence ? sizeof(Bytes) : part.size);
}

/// Compilers may differ on a local class's name, so it counts only among several.
std::optional<Layout> layout_of(const ThrownType& type) {
  const std::string all = type.layouts;
  const bool is_alone = all.find('\n') == all.size() - 1;
  std::istringstream lines(all);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string name;
    Layout layout;
    words >> name >> layout.file;
    layout.parts = parse_parts(words, type);
    const bool fits = std::ranges::all_of(
        layout.parts, [&](const Part& part) { return end_of(part) <= type.size; });
    if (fits && (is_alone || name == type.type->name())) return layout;
  }
  return std::nullopt;
}

template <class T> const T& as(const std::byte* part) { return *reinterpret_cast<const T*>(part); }

void write_parts(const std::vector<Part>& parts, const std::byte* object, ByteWriter& writer);
void read_parts(const std::vector<Part>& parts, std::byte* object, ByteReader& reader);
void destroy_parts(const std::vector<Part>& parts, const std::byte* object);

void write_sequence(const Part& part, const Bytes& elements, ByteWriter& writer) {
  writer.value(elements.size());
  for (std::size_t at = 0; at < elements.size(); at += part.size)
    write_parts(part.element, &elements[at], writer);
}

Bytes read_sequence(const Part& part, ByteReader& reader) {
  Bytes elements(reader.value<std::size_t>());
  for (std::size_t at = 0; at < elements.size(); at += part.size)
    read_parts(part.element, &elements[at], reader);
  return elements;
}

void destroy_sequence(const Part& part, const Bytes& elements) {
  for (std::size_t at = 0; at < elements.size(); at += part.size)
    destroy_parts(part.element, &elements[at]);
  std::destroy_at(&elements);
}

void write_exception(const std::exception_ptr& exception, ByteWriter& writer) {
  const Bytes packed = exception ? pack_exception(exception) : Bytes();
  if (exception && !is_portable(packed)) throw std::bad_exception();
  writer.list(packed);
}

std::exception_ptr read_exception(ByteReader& reader) {
  const Bytes packed = reader.list<std::byte>();
  return packed.empty() ? nullptr : unpack_exception(packed);
}

weaving::ByteStream stream_to(ByteWriter& writer) {
  return {[](void* to, void* bytes, std::size_t count) {
            static_cast<ByteWriter*>(to)->raw({static_cast<std::byte*>(bytes), count});
          },
          &writer};
}

weaving::ByteStream stream_from(ByteReader& reader) {
  return {[](void* from, void* bytes, std::size_t count) {
            std::ranges::copy(static_cast<ByteReader*>(from)->raw(count),
                              static_cast<std::byte*>(bytes));
          },
          &reader};
}

void write_location(const std::source_location& location, ByteWriter& writer) {
  write_text(writer, location.file_name());
  write_text(writer, location.function_name());
  writer.value(location.line());
  writer.value(location.column());
}

/// A std::source_location points to what the compiler has stored, in a form that its ABI fixes.
const void* read_location(ByteReader& reader) {
  struct Stored {
    const char *file, *function;
    std::uint_least32_t line, column;

    auto operator<=>(const Stored&) const = default;
  };
  static auto* const lasting = new std::set<Stored>;
  return &*lasting
               ->insert({read_lasting_text(reader).c_str(), read_lasting_text(reader).c_str(),
                         reader.value<std::uint_least32_t>(), reader.value<std::uint_least32_t>()})
               .first;
}

// A vector is three pointers whatever its elements, so one of bytes can stand for it.
void write_part(const Part& part, const std::byte* at, ByteWriter& writer) {
  switch (ThrownType::Part(part.kind)) {
  case ThrownType::bytes: return writer.raw({at, part.size});
  case ThrownType::string: return write_text(writer, as<std::string>(at));
  case ThrownType::vector: return writer.list(as<Bytes>(at));
  case ThrownType::sequence: return write_sequence(part, as<Bytes>(at), writer);
  case ThrownType::end_of_sequence: return;
  case ThrownType::member: return part.member->write(at, stream_to(writer));
  case ThrownType::null_pointer: return as<const void*>(at) ? throw std::bad_exception() : void();
  case ThrownType::source_location: return write_location(as<std::source_location>(at), writer);
  case ThrownType::exception_ptr: return write_exception(as<std::exception_ptr>(at), writer);
  case ThrownType::string_view: return write_text(writer, as<std::string_view>(at));
  case ThrownType::logic_error:
    return write_text(writer, as<std::logic_error>(at).std::logic_error::what());
  case ThrownType::runtime_error:
    return write_text(writer, as<std::runtime_error>(at).std::runtime_error::what());
  case ThrownType::c_string:
    writer.value(as<const char*>(at) != nullptr);
    if (const char* text = as<const char*>(at)) write_text(writer, text);
  }
}

template <class T> void construct(std::byte* at, T value) { new (at) T(std::move(value)); }

void read_part(const Part& part, std::byte* at, ByteReader& reader) {
  switch (ThrownType::Part(part.kind)) {
  case ThrownType::bytes: std::ranges::copy(reader.raw(part.size), at); return;
  case ThrownType::string: return construct(at, read_text(reader));
  case ThrownType::vector: return construct(at, reader.list<std::byte>());
  case ThrownType::sequence: return construct(at, read_sequence(part, reader));
  case ThrownType::end_of_sequence: return;
  case ThrownType::member: return part.member->construct(at, stream_from(reader));
  case ThrownType::null_pointer: return construct<const void*>(at, nullptr);
  case ThrownType::source_location: return construct(at, read_location(reader));
  case ThrownType::exception_ptr: return construct(at, read_exception(reader));
  case ThrownType::string_view: return construct(at, std::string_view(read_lasting_text(reader)));
  case ThrownType::logic_error: return construct(at, std::logic_error(read_text(reader)));
  case ThrownType::runtime_error: return construct(at, std::runtime_error(read_text(reader)));
  case ThrownType::c_string:
    return construct(at, reader.value<bool>() ? read_lasting_text(reader).c_str() : nullptr);
  }
}

void destroy_part(const Part& part, const std::byte* at) {
  switch (ThrownType::Part(part.kind)) {
  case ThrownType::string: return std::destroy_at(&as<std::string>(at));
  case ThrownType::vector: return std::destroy_at(&as<Bytes>(at));
  case ThrownType::sequence: return destroy_sequence(part, as<Bytes>(at));
  case ThrownType::exception_ptr: return std::destroy_at(&as<std::exception_ptr>(at));
  case ThrownType::logic_error: return std::destroy_at(&as<std::logic_error>(at));
  case ThrownType::runtime_error: return std::destroy_at(&as<std::runtime_error>(at));
  case ThrownType::member: return part.member->destroy(at);
  case ThrownType::bytes:
  case ThrownType::null_pointer:
  case ThrownType::source_location:
  case ThrownType::end_of_sequence:
  case ThrownType::string_view:
  case ThrownType::c_string: return;
  }
}

void write_parts(const std::vector<Part>& parts, const std::byte* object, ByteWriter& writer) {
  for (const Part& part : parts) write_part(part, object + part.offset, writer);
}

void read_parts(const std::vector<Part>& parts, std::byte* object, ByteReader& reader) {
  for (const Part& part : parts) read_part(part, object + part.offset, reader);
}

void destroy_parts(const std::vector<Part>& parts, const std::byte* object) {
  for (const Part& part : parts) destroy_part(part, object + part.offset);
}

// The class's own constructor then moves or copies the parts, and gives the result its virtual
// table.
std::exception_ptr assemble(const ThrownType& type, const Layout& layout, ByteReader& reader) {
  Bytes memory(type.size + type.alignment);
  std::byte* object = memory.data() + -std::uintptr_t(memory.data()) % type.alignment;
  read_parts(layout.parts, object, reader);
  std::exception_ptr exception = type.make(object);
  destroy_parts(layout.parts, object);
  return exception;
}

} // namespace

std::vector<Carrier> woven_carriers() {
  std::vector<Carrier> carriers;
  for (const ThrownType* type = weaving::thrown_types; type != nullptr; type = type->next) {
    const std::optional<Layout> layout = layout_of(*type);
    if (!layout) continue;
    const auto pack = [=](const std::exception_ptr& exception, ByteWriter& writer) {
      write_parts(layout->parts, static_cast<const std::byte*>(type->object_in(exception)), writer);
    };
    const auto unpack = [=](ByteReader& reader) { return assemble(*type, *layout, reader); };
    const bool nests = layout->file.find(ThrownType::nesting_mark) != std::string::npos;
    carriers.push_back({type->type, pack, unpack, layout->file, nests});
  }
  return carriers;
}

} // namespace hpcweave::detail
