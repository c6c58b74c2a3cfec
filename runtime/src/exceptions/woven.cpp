// The program's own exceptions, which are taken apart and put together by the weaver's layouts.
#include "carrier.hpp"

#include <hpcweave/weaving/thrown.hpp>

#include <algorithm>
#include <memory>
#include <optional>

namespace hpcweave::detail {
namespace {

using weaving::ThrownType;

struct Part {
  char kind = 0;
  std::size_t offset = 0, size = 0;
};

struct Layout {
  std::string file;
  std::vector<Part> parts;
};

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
    for (Part part; words >> part.kind >> part.offset >> part.size;) layout.parts.push_back(part);
    const bool fits = std::ranges::all_of(
        layout.parts, [&](const Part& part) { return part.offset + part.size <= type.size; });
    if (fits && (is_alone || name == type.type->name())) return layout;
  }
  return std::nullopt;
}

template <class T> const T& as(const std::byte* part) { return *reinterpret_cast<const T*>(part); }

// A vector is three pointers whatever its elements, so one of bytes can stand for it.
void write_part(const Part& part, const std::byte* at, ByteWriter& writer) {
  switch (ThrownType::Part(part.kind)) {
  case ThrownType::bytes: return writer.raw({at, part.size});
  case ThrownType::string: return write_text(writer, as<std::string>(at));
  case ThrownType::vector: return writer.list(as<Bytes>(at));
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

/// Destroys an object, and leaves its memory.
using Lifetime = std::shared_ptr<void>;

template <class T> Lifetime construct(std::byte* at, T value) {
  return {new (at) T(std::move(value)), [](T* object) { std::destroy_at(object); }};
}

Lifetime read_part(const Part& part, std::byte* at, ByteReader& reader) {
  switch (ThrownType::Part(part.kind)) {
  case ThrownType::bytes: std::ranges::copy(reader.raw(part.size), at); break;
  case ThrownType::string: return construct(at, read_text(reader));
  case ThrownType::vector: return construct(at, reader.list<std::byte>());
  case ThrownType::string_view: return construct(at, std::string_view(read_lasting_text(reader)));
  case ThrownType::logic_error: return construct(at, std::logic_error(read_text(reader)));
  case ThrownType::runtime_error: return construct(at, std::runtime_error(read_text(reader)));
  case ThrownType::c_string:
    return construct(at, reader.value<bool>() ? read_lasting_text(reader).c_str() : nullptr);
  }
  return nullptr;
}

// The class's own constructor then moves or copies the parts, and gives the result its virtual
// table.
std::exception_ptr assemble(const ThrownType& type, const Layout& layout, ByteReader& reader) {
  Bytes memory(type.size + type.alignment);
  std::byte* object = memory.data() + -std::uintptr_t(memory.data()) % type.alignment;
  std::vector<Lifetime> parts;
  parts.reserve(layout.parts.size());
  for (const Part& part : layout.parts)
    parts.push_back(read_part(part, object + part.offset, reader));
  return type.make(object);
}

} // namespace

std::vector<Carrier> woven_carriers() {
  std::vector<Carrier> carriers;
  for (const ThrownType* type = weaving::thrown_types; type != nullptr; type = type->next) {
    const std::optional<Layout> layout = layout_of(*type);
    if (!layout) continue;
    const auto pack = [=](const std::exception_ptr& exception, ByteWriter& writer) {
      const auto* object = static_cast<const std::byte*>(type->object_in(exception));
      for (const Part& part : layout->parts) write_part(part, object + part.offset, writer);
    };
    const auto unpack = [=](ByteReader& reader) { return assemble(*type, *layout, reader); };
    carriers.push_back({type->type, pack, unpack, layout->file});
  }
  return carriers;
}

} // namespace hpcweave::detail
