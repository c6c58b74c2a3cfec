// A libFuzzer target: any bytes give an Error, or a mesh from which everything can be derived.
#include <hpcweave/error.hpp>
#include <hpcweave/usgrid/detail/annotations.hpp>
#include <hpcweave/usgrid/detail/geometry.hpp>
#include <hpcweave/usgrid/detail/ordering.hpp>
#include <hpcweave/usgrid/detail/periodic.hpp>

using namespace hpcweave::usgrid;
using namespace hpcweave::usgrid::detail;

namespace {

void derive_everything(const MeshArrays& mesh) {
  z_order(cell_centroids(mesh));
  graph_order(nodes_around_nodes(mesh.cells, Id(mesh.points.size())), 4);
  derive_edges(mesh);
  const Parts faces = derive_faces(mesh);
  face_centroids(mesh, faces.nodes);
  face_normals(mesh, faces.nodes, cells_of_faces(mesh, faces));
  for (const Group& group : mesh.groups)
    faces_of_group(mesh, find_group(mesh, std::to_string(group.number)), faces.nodes);
}

void derive_annotations(const MeshArrays& mesh) {
  all_nodes_of_faces(mesh);
  if (!mesh.periodic.empty()) {
    periodic_nodes(mesh);
    periodic_faces(mesh);
    crossings_of(mesh);
  }
  for (const DataSet& data : mesh.data)
    for (const DataPlace place : {DataPlace::cells, DataPlace::faces})
      data_values(mesh, mesh.data, data.is_on_nodes ? DataPlace::nodes : place, data.name,
                  {.step = data.step, .missing = 0}, 1);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  MeshArrays mesh;
  try {
    mesh = parse_gmsh(std::array{MshFile{"fuzz.msh", {data, size}}});
  } catch (const hpcweave::Error&) {
    return 0;
  }
  // What the reader accepts must be valid, so this may not throw.
  validate(mesh);
  for (const auto derive : {derive_everything, derive_annotations}) {
    try {
      derive(mesh);
    } catch (const hpcweave::Error&) {
      continue;
    }
  }
  return 0;
}
