#include "xdmf.hpp"

#include <fcntl.h>
#include <iconv.h>

#include <charconv>
#include <fstream>
#include <utility>

namespace hpcweave::output {
namespace {

constexpr std::string_view header = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="3.0">
<Domain>
<Grid Name="series" GridType="Collection" CollectionType="Temporal">
)";
constexpr std::string_view footer = "</Grid></Domain></Xdmf>\n";
constexpr std::string_view frame_mark = "<!-- frame ";

ByteView bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : text) {
    switch (c) {
    case '&': result += "&amp;"; break;
    case '<': result += "&lt;"; break;
    case '>': result += "&gt;"; break;
    case '"': result += "&quot;"; break;
    default: result += c;
    }
  }
  return result;
}

/// The shortest text that reads back exactly, in any locale.
template <class Number> std::string text_of(Number number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

template <class Number> std::string list_of(const std::vector<Number>& numbers) {
  std::string text;
  for (const Number number : numbers) text += (text.empty() ? "" : " ") + text_of(number);
  return text;
}

const char* number_type(const Format& format) {
  if (format.kind == Format::Kind::real) return "Float";
  if (format.kind == Format::Kind::signed_integer) return format.number_size == 1 ? "Char" : "Int";
  return format.number_size == 1 ? "UChar" : "UInt";
}

void print(std::ostream& xml, const Dataset& data, int axes) {
  xml << R"(    <DataItem Format="HDF" NumberType=")" << number_type(data.format)
      << R"(" Precision=")" << data.format.number_size << R"(" Dimensions=")"
      << list_of(data.extents(axes)) << R"(">)" << escaped(data.file + ':' + data.path)
      << "</DataItem>\n";
}

// Always three axes, in the order z, y, x: readers lay a 2DCoRectMesh in the y-z plane.
void print(std::ostream& xml, const Lattice& lattice) {
  std::vector<Index> points;
  for (int axis = 3; axis-- > 0;)
    points.push_back(lattice.cells[axis] + (axis < lattice.dimensions));
  xml << R"(  <Topology TopologyType="3DCoRectMesh" Dimensions=")" << list_of(points) << "\"/>\n"
      << "  <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n";
  for (const auto& triple : {lattice.origin, lattice.spacing})
    xml << R"(    <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">)"
        << list_of(std::vector(triple.rbegin(), triple.rend())) << "</DataItem>\n";
  xml << "  </Geometry>\n";
}

void print(std::ostream& xml, const MeshData& mesh) {
  xml << "  <Topology TopologyType="
      << (mesh.is_particles ? R"("Polyvertex" NodesPerElement="1")" : R"("Mixed")")
      << R"( NumberOfElements=")" << text_of(mesh.cell_count) << "\">\n";
  print(xml, mesh.cells, 1);
  xml << "  </Topology>\n  <Geometry GeometryType=\""
      << (mesh.points.format.components == 2 ? "XY" : "XYZ") << "\">\n";
  print(xml, mesh.points, 1);
  xml << "  </Geometry>\n";
}

void print(std::ostream& xml, const PieceContents& piece, const std::string& time) {
  xml << R"(<Grid Name=")" << escaped(piece.name) << "\" GridType=\"Uniform\">\n" << time;
  std::visit([&](const auto& geometry) { print(xml, geometry); }, piece.geometry);
  for (const Attribute& attribute : piece.attributes) {
    const std::size_t components = attribute.data.format.components;
    const char* type = components == 1 ? "Scalar" : components <= 3 ? "Vector" : "Matrix";
    xml << R"(  <Attribute Name=")" << escaped(attribute.name) << R"(" AttributeType=")" << type
        << R"(" Center=")" << (attribute.on_cells ? "Cell" : "Node") << "\">\n";
    print(xml, attribute.data, std::holds_alternative<Lattice>(piece.geometry) ? 3 : 1);
    xml << "  </Attribute>\n";
  }
  xml << "</Grid>\n";
}

bool is_utf8(std::string text) {
  std::string wide(4 * text.size(), '\0');
  char *in = text.data(), *out = wide.data();
  std::size_t in_left = text.size(), out_left = wide.size();
  iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left == 0;
}

} // namespace

void check_name(const std::string& name) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (name.empty() || std::ranges::any_of(name, is_control) || !is_utf8(name))
    throw Error("cannot use '", name,
                "' as a name in output: it must be UTF-8 text, not empty and ",
                "without control characters");
}

void XdmfIndex::start_at(Index number) {
  std::string text(header), frame;
  std::ifstream old(path_);
  // A frame is known to be whole once the next mark, or the footer, follows it.
  for (std::string line; number > 0 && std::getline(old, line);) {
    line += '\n';
    const bool is_mark = line.starts_with(frame_mark);
    if (is_mark || line == footer) {
      text += std::exchange(frame, "");
      if (!is_mark || std::atoll(&line[frame_mark.size()]) >= number) break;
    }
    if (is_mark || !frame.empty()) frame += line;
  }
  const detail::PendingFile file(path_);
  file.fill(bytes_of(text + std::string(footer)));
  file.commit();
  end_ = text.size();
}

void XdmfIndex::append(Index number, double time, const std::deque<PieceContents>& pieces) {
  std::ostringstream xml;
  xml << frame_mark << text_of(number) << " -->\n";
  const std::string stamp = "  <Time Value=\"" + text_of(time) + "\"/>\n";
  if (pieces.size() == 1) {
    print(xml, pieces.front(), stamp);
  } else {
    xml << "<Grid Name=\"frame\" GridType=\"Collection\" CollectionType=\"Spatial\">\n" << stamp;
    for (const PieceContents& piece : pieces) print(xml, piece, "");
    xml << "</Grid>\n";
  }
  xml << footer;
  const std::string text = xml.str();

  // White space may follow the root element, so claiming the room first keeps the index valid even
  // if the disk is full.
  const detail::File file(open(path_.c_str(), O_WRONLY | O_CLOEXEC), path_);
  file.write(end_ + footer.size(), bytes_of(std::string(text.size() - footer.size(), ' ')));
  file.write(end_, bytes_of(text));
  file.truncate(end_ + text.size());
  end_ += text.size() - footer.size();
}

} // namespace hpcweave::output
