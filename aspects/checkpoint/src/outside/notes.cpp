#include "notes.hpp"

#include <hpcweave/detail/sendable.hpp>

namespace hpcweave::checkpoint {

using hpcweave::detail::receive;
using hpcweave::detail::send;

void Notes::pack(ByteWriter& writer) const {
  send(writer, std::tie(runs, touched, clock, settled, interruption));
  writer.value(open.size());
  for (const auto& [number, file] : open)
    send(writer, std::tie(number, file.written, file.size, file.digest, file.path));
}

Notes Notes::unpack(ByteReader& reader) {
  Notes notes;
  notes.runs = receive<std::vector<Period>>(reader);
  notes.touched = receive<std::set<std::uint64_t>>(reader);
  notes.clock = reader.value<std::int64_t>();
  notes.settled = reader.value<std::uint64_t>();
  notes.interruption = receive<std::optional<std::int64_t>>(reader);
  for (auto count = reader.value<std::size_t>(); count > 0; --count) {
    OpenState& file = notes.open[reader.value<std::uint64_t>()];
    file = {reader.value<std::uint64_t>(), reader.value<std::uint64_t>(),
            reader.value<std::uint64_t>(), receive<std::string>(reader)};
  }
  return notes;
}

} // namespace hpcweave::checkpoint
