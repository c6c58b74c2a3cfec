// Calls and answers as they travel and are stored. Checkpoints hold both forms.
#include <hpcweave/aspects/outside/layers.hpp>

#include <string_view>

namespace hpcweave::outside {
namespace {

/// LEB128 of the number plus one, since none is below -1 and most are small.
void put_number(Bytes& bytes, std::int64_t number) {
  auto rest = std::uint64_t(number) + 1;
  for (; rest >= 0x80; rest >>= 7) bytes.push_back(std::byte(rest | 0x80));
  bytes.push_back(std::byte(rest));
}

std::int64_t take_number(ByteView& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0; !bytes.empty() && shift < 64; shift += 7) {
    const auto digit = std::uint64_t(bytes.front());
    bytes = bytes.subspan(1);
    number |= (digit & 0x7f) << shift;
    if (digit < 0x80) break;
  }
  return std::int64_t(number - 1);
}

} // namespace

// FNV-1a.
std::uint64_t Call::key() const {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char* text : {name, subject, new_path})
    for (const char letter : std::string_view(text, std::strlen(text) + 1))
      hash = (hash ^ std::uint8_t(letter)) * 0x100000001b3;
  return hash;
}

void Answer::pack(Bytes& bytes) const {
  for (const std::int64_t number : {result, std::int64_t{error}, offset}) put_number(bytes, number);
  ByteWriter(bytes).raw(data);
}

Answer Answer::unpack(ByteView bytes) {
  Answer answer;
  answer.result = take_number(bytes);
  answer.error = int(take_number(bytes));
  answer.offset = take_number(bytes);
  answer.data.assign(bytes.begin(), bytes.end());
  return answer;
}

} // namespace hpcweave::outside
