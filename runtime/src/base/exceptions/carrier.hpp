/// How the exceptions of one type turn into bytes, and back.
#pragma once

#include <hpcweave/dsl/bytes.hpp>

#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <typeinfo>

namespace hpcweave::detail {

struct Carrier {
  const std::type_info* type;
  /// Throws if the exception is not a `type`, or holds something that cannot be carried.
  std::function<void(const std::exception_ptr&, ByteWriter&)> pack;
  std::function<std::exception_ptr(ByteReader&)> unpack;
  /// Tells apart the types of different units that have one name.
  std::string origin = {};
  /// It carries what std::throw_with_nested makes of a `type`, without the exception inside.
  bool nests = false;
};

/// For numbers, strings, the standard library's exceptions and Error.
std::vector<Carrier> standard_carriers();
/// For the types that the weaver has described.
std::vector<Carrier> woven_carriers();

void write_text(ByteWriter& writer, std::string_view text);
std::string read_text(ByteReader& reader);
/// For text that an exception points to and does not own. The copy lasts as long as the process.
const std::string& read_lasting_text(ByteReader& reader);

} // namespace hpcweave::detail
