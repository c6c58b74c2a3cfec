#include "xdmf.hpp"

#include <charconv>

namespace hpcweave::output {
namespace {

constexpr std::string_view time_mark = "  <Time Value=\"";
constexpr std::string_view collection =
    "<Grid Name=\"frame\" GridType=\"Collection\" CollectionType=\"Spatial\">\n";

/// The first line of `text` that starts with `start`, or nothing.
std::string line_of(const std::string& text, std::string_view start) {
  const std::size_t first = text.find(start);
  return first == std::string::npos ? "" : text.substr(first, text.find('\n', first) + 1 - first);
}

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
  // The Xdmf2 reader would cut a UInt down to 32 bits.
  if (format.number_size == 8) return "Int";
  return format.number_size == 1 ? "UChar" : "UInt";
}

class Printer {
public:
  /// `folder` leads from the XDMF file to where the datasets' files are counted from.
  explicit Printer(std::string folder = "") : folder_(std::move(folder)) {}

  void print(const PieceContents& piece, const std::string& time) {
    xml << R"(<Grid Name=")" << escaped(piece.name) << "\" GridType=\"Uniform\">\n" << time;
    std::visit([&](const auto& geometry) { print(geometry); }, piece.geometry);
    for (const auto& [name, on_cells, data] : piece.attributes) {
      if (!data.is_split()) print({name, on_cells, data});
      for (std::size_t i = 0; data.is_split() && i < data.format.components; ++i)
        print({name + '[' + text_of(i) + ']', on_cells, data.component(i)});
    }
    // meshio's reader of series takes the points of the first frame for those of all.
    const auto* mesh = std::get_if<MeshData>(&piece.geometry);
    if (mesh && mesh->is_particles &&
        std::ranges::count(piece.attributes, "position", &Attribute::name) == 0)
      print({"position", false, mesh->points});
    xml << "</Grid>\n";
  }

  /// The Xdmf2 reader fails on any array of length 0, so this has no fields, and one coordinate,
  /// which makes no point. Without a GridType, meshio takes its points from another frame.
  void print_no_particles(const std::string& name, const std::string& time) {
    xml << R"(<Grid Name=")" << escaped(name) << "\">\n"
        << time
        << R"(  <Topology TopologyType="Polyvertex" NodesPerElement="1" NumberOfElements="0"/>
  <Geometry GeometryType="XYZ">
    <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="1">0</DataItem>
  </Geometry>
</Grid>
)";
  }

  void print(const Dataset& data) {
    xml << R"(    <DataItem Format="HDF" NumberType=")" << number_type(data.format)
        << R"(" Precision=")" << data.format.number_size << R"(" Dimensions=")"
        << list_of(data.extents()) << R"(">)" << escaped(folder_ + data.file + ':' + data.path)
        << "</DataItem>\n";
  }

  std::ostringstream xml;

private:
  void print(const Attribute& attribute) {
    const std::size_t components = attribute.data.format.components;
    const char* type = components == 1 ? "Scalar" : components <= 3 ? "Vector" : "Tensor";
    xml << R"(  <Attribute Name=")" << escaped(attribute.name) << R"(" AttributeType=")" << type
        << R"(" Center=")" << (attribute.on_cells ? "Cell" : "Node") << "\">\n";
    print(attribute.data);
    xml << "  </Attribute>\n";
  }

  // Axes come in the order z, y, x.
  void print(const Lattice& box) {
    xml << R"(  <Topology TopologyType="3DCoRectMesh" Dimensions=")"
        << list_of(
               std::vector{box.cells.z + (box.dimensions == 3), box.cells.y + 1, box.cells.x + 1})
        << "\"/>\n"
        << "  <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n";
    for (const auto& triple : {box.origin, box.spacing})
      xml << R"(    <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">)"
          << list_of(std::vector(triple.rbegin(), triple.rend())) << "</DataItem>\n";
    xml << "  </Geometry>\n";
  }

  void print(const PlaneData& plane) {
    xml << R"(  <Topology TopologyType="2DRectMesh" Dimensions=")"
        << list_of(std::vector{plane.y.shape.x, plane.x.shape.x}) << "\"/>\n"
        << "  <Geometry GeometryType=\"VXVY\">\n";
    print(plane.x);
    print(plane.y);
    xml << "  </Geometry>\n";
  }

  void print(const MeshData& mesh) {
    constexpr std::array topologies{R"("Mixed")", R"("Polyvertex" NodesPerElement="1")",
                                    R"("Polyline" NodesPerElement="2")"};
    xml << "  <Topology TopologyType=" << topologies[mesh.topology] << R"( NumberOfElements=")"
        << text_of(mesh.cell_count) << "\">\n";
    print(mesh.cells);
    xml << "  </Topology>\n  <Geometry GeometryType=\""
        << (mesh.points.format.components == 2 ? "XY" : "XYZ") << "\">\n";
    print(mesh.points);
    xml << "  </Geometry>\n";
  }

  std::string folder_;
};

/// The Xdmf2 reader drops the vectors on a plane's points, and the values on a flat box's cells. So
/// those vectors get a flat box beside the plane.
std::vector<PieceContents> readable(const std::deque<PieceContents>& pieces) {
  std::vector<PieceContents> result;
  for (const PieceContents& piece : pieces) {
    const auto* plane = std::get_if<PlaneData>(&piece.geometry);
    PieceContents kept{piece.name, piece.geometry, {}}, moved{piece.name + " points", {}, {}};
    for (Attribute attribute : piece.attributes) {
      Dataset& data = attribute.data;
      const bool moves =
          plane && !attribute.on_cells && data.format.components > 1 && !data.is_split();
      if (moves) {
        moved.geometry = plane->lattice;
        data.rank = 3;
      }
      (moves ? moved : kept).attributes.push_back(std::move(attribute));
    }
    if (!kept.attributes.empty() || moved.attributes.empty()) result.push_back(std::move(kept));
    if (!moved.attributes.empty()) result.push_back(std::move(moved));
  }
  return result;
}

} // namespace

std::string xdmf_of_frame(double time, const std::deque<PieceContents>& contents) {
  const std::vector<PieceContents> pieces = readable(contents);
  Printer printer;
  const std::string stamp = std::string(time_mark) + text_of(time) + "\"/>\n";
  const auto print = [&](const PieceContents& piece, const std::string& own_time) {
    const auto* mesh = std::get_if<MeshData>(&piece.geometry);
    if (mesh && mesh->is_particles && mesh->cell_count == 0)
      printer.print_no_particles(piece.name, own_time);
    else
      printer.print(piece, own_time);
  };
  if (pieces.size() == 1) {
    print(pieces.front(), stamp);
  } else {
    printer.xml << collection << stamp;
    for (const PieceContents& piece : pieces) print(piece, "");
    printer.xml << "</Grid>\n";
  }
  return printer.xml.str();
}

double time_of(const std::string& frame) {
  const std::string line = line_of(frame, time_mark);
  double time = 0;
  if (!line.empty()) std::from_chars(&line[time_mark.size()], line.data() + line.size(), time);
  return time;
}

bool refers_to(const std::string& frame, const Dataset& data) {
  Printer printer;
  printer.print(data);
  return frame.find(printer.xml.str()) != std::string::npos;
}

std::string kind_of(const std::string& frame) {
  if (frame.starts_with(collection)) return "collection";
  const std::string topology = line_of(frame, "  <Topology ");
  return topology.find("RectMesh") != std::string::npos ? topology : "mesh";
}

std::string as_collection(std::string frame) {
  const std::string stamp = line_of(frame, time_mark);
  if (frame.starts_with(collection)) return frame;
  frame.erase(frame.find(stamp), stamp.size());
  return std::string(collection) + stamp + frame + "</Grid>\n";
}

std::string xdmf_of_piece(const PieceContents& piece) {
  Printer printer("../");
  printer.print(piece, "");
  return std::string(xdmf_start) + printer.xml.str() + "</Domain></Xdmf>\n";
}

} // namespace hpcweave::output
