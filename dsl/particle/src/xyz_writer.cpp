#include <hpcweave/particle/detail/xyz_writer.hpp>

#include "input/text_lines.hpp"

#include <fcntl.h>

#include <charconv>
#include <fstream>
#include <set>

namespace hpcweave::particle::detail {
namespace {

using Kind = output::Format::Kind;

constexpr std::size_t buffer_size = 1 << 20;

template <class Number> std::string text_of(Number number) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

/// Reads a number of the one of `Types` that has `size` bytes.
template <class... Types> std::string next_as(ByteReader& values, std::size_t size) {
  std::string text;
  ((sizeof(Types) == size ? void(text = text_of(values.value<Types>())) : void()), ...);
  return text;
}

std::string next_number(ByteReader& values, const output::Format& format) {
  using namespace std;
  const size_t size = format.number_size;
  if (format.kind == Kind::real) return next_as<float, double>(values, size);
  if (format.kind == Kind::signed_integer)
    return next_as<int8_t, int16_t, int32_t, int64_t>(values, size);
  return next_as<uint8_t, uint16_t, uint32_t, uint64_t>(values, size);
}

bool is_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return c > ' ' && std::string_view(":=,\"'\\[]{}").find(char(c)) == std::string_view::npos;
  });
}

std::string describe_cell(const BucketGrid& grid) {
  std::string lattice, origin, periodic;
  for (int k = 0; k < 3; ++k) {
    const BucketGrid::Axis& axis = grid.axis(k);
    for (const double along : grid.box().edge(k))
      lattice += (lattice.empty() ? "" : " ") + text_of(along);
    origin += (k > 0 ? " " : "") + text_of(axis.lower);
    periodic += std::string(k > 0 ? " " : "") + (axis.periodic() ? 'T' : 'F');
  }
  return "Lattice=\"" + lattice + "\" Origin=\"" + origin + "\" pbc=\"" + periodic + '"';
}

void append_line(std::string& text, const Table::Row& row,
                 std::span<const XyzProperty> properties) {
  std::string species = "X", rest;
  ByteReader values(row.values);
  for (const XyzProperty& property : properties) {
    if (property.species == nullptr) {
      for (std::size_t i = 0; i < property.format.components; ++i)
        rest.append(" ").append(next_number(values, property.format));
      if (property.planar) rest += " 0";
    } else if (const int type = values.value<int>();
               type >= 1 && type <= std::ssize(*property.species)) {
      species = (*property.species)[type - 1];
    } else {
      throw Error("particle ", row.id, " is of type ", type, ", but the species are those of 1 to ",
                  property.species->size());
    }
  }
  text += species;
  for (const double x : row.point) text.append(" ").append(text_of(x));
  text.append(" ").append(text_of(row.id)).append(rest).append("\n");
}

} // namespace

std::string XyzWriter::head(double time, const Storage& storage, Index count,
                            std::span<const XyzProperty> properties) const {
  const auto refuse = [&](const auto&... cause) {
    throw Error("cannot write '", path_, "': ", cause...);
  };
  const auto check_word = [&](const std::string& name) {
    if (!is_word(name)) refuse(excerpt(name), " is not one word without :=,\"'\\ or brackets");
  };
  std::string columns = "species:S:1:pos:R:3:id:I:1";
  std::set<std::string> names{"pos", "position", "positions", "id", "species"};
  for (const XyzProperty& property : properties) {
    const std::string& name = property.column->store.name();
    if (&property.column->storage != &storage) refuse("'", name, "' belongs to other particles");
    if (property.species != nullptr) {
      std::ranges::for_each(*property.species, check_word);
      continue;
    }
    check_word(name);
    if (!names.insert(lower_case(name)).second)
      refuse("it has '", name, "' already; species, positions and ids are always written");
    columns += ':' + name + (property.format.kind == Kind::real ? ":R:" : ":I:") +
               text_of(property.format.components + property.planar);
  }
  return text_of(count) + '\n' + describe_cell(storage.grid) + " Properties=" + columns +
         " time=" + text_of(time) + '\n';
}

// A run that resumes from a checkpoint finds the frames that it skipped in the file.
std::size_t XyzWriter::end_of_frames(Index count) const {
  if (count == 0) return 0;
  std::ifstream file(path_, std::ios::binary);
  for (Index frame = 0; frame < count; ++frame) {
    Index particles = 0;
    file >> particles;
    for (Index line = 0; line - 2 < particles && file.good(); ++line)
      file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    if (!file.good())
      throw Error("cannot add to '", path_, "': it has lost frame ", frame, " of ", count);
  }
  return std::size_t(file.tellg());
}

void XyzWriter::write(Index number, const std::string& head,
                      std::span<const XyzProperty> properties, const Table& table) {
  if (!end_) end_ = end_of_frames(number);
  const hpcweave::detail::File file(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666),
                                    path_);
  file.truncate(*end_);
  std::size_t end = *end_;
  std::string text = head;
  const auto flush = [&] {
    file.write(end, std::as_bytes(std::span(text)));
    end += text.size();
    text.clear();
  };
  try {
    table.for_each_row([&](const Table::Row& row) {
      append_line(text, row, properties);
      if (text.size() >= buffer_size) flush();
    });
    flush();
  } catch (...) {
    file.truncate(*end_);
    throw;
  }
  end_ = end;
}

} // namespace hpcweave::particle::detail
