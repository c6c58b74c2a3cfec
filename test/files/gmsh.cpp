// What Gmsh and meshio write is read with all that it says.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ --aspects=mpi,omp %s -o print
// RUN: %python %S/Inputs/check_meshes.py
// RUN: %layouts '1x1 3x2' ./print data.msh > /dev/null
#include <hpcweave/usgrid.hpp>

#include <iostream>

using namespace hpcweave::usgrid;

namespace {

template <class T> std::string json(const T& value) {
  std::ostringstream text;
  text.precision(17);
  if constexpr (std::is_arithmetic_v<T>) {
    text << value;
  } else {
    text << '[';
    for (Id i = 0; i < Id(value.size()); ++i) text << (i > 0 ? "," : "") << json(value[i]);
    text << ']';
  }
  return text.str();
}

void print(const std::string& name, const auto& values) {
  std::cout << name << ':' << json(values) << '\n';
}

/// The mean of all nodes of each cell, as a kernel sees them.
std::vector<Vec3> means(const Mesh& mesh) {
  Field<Vec3> mean(mesh.cells(), "mean");
  for_each(mesh.cells(), mesh.points()[mesh.cell_all_nodes()], write(mean),
           [](Around<Vec3> points, Vec3& mean) {
             for (const Vec3 point : points) mean += point / points.size();
           });
  return mean.values();
}

void print_data(const Mesh& mesh, const DataSet& data) {
  const std::string key = data.name + ' ' + std::to_string(data.step);
  const DataOptions step{.step = data.step};
  if (!data.is_on_nodes)
    print(key, mesh.cell_data(data.name, step).values());
  else if (data.ends.front() == 3)
    print(key, mesh.node_data<Vec3>(data.name, step).values());
  else
    print(key, mesh.node_data(data.name, step).values());
}

} // namespace

// Usage: print FILE...
int main(int argc, char** argv) {
  const MeshArrays arrays = read_gmsh(std::vector<std::string>(argv + 1, argv + argc));
  const Mesh mesh(arrays);
  print("points", mesh.points().values());
  print("node tags", mesh.node_tags().values());
  print("cell tags", mesh.cell_tags().values());
  print("corners", mesh.cell_nodes().rows());
  print("cells", mesh.cell_all_nodes().rows());
  print("faces", mesh.face_all_nodes().rows());
  print("measures", mesh.measures().values());
  print("means", means(mesh));
  for (const Group& group : arrays.groups) {
    if (group.number > 2 || group.dimension + 1 != mesh.dimension()) continue;
    const std::string number = std::to_string(group.number);
    print("nodes of " + number, mesh.nodes(number).ids());
    print("faces of " + number, mesh.faces(number).ids());
  }
  if (!arrays.periodic.empty()) {
    print("periodic nodes", mesh.periodic_nodes().rows().entries());
    print("periodic faces", mesh.periodic_faces().rows().entries());
  }
  for (const DataSet& data : arrays.data) print_data(mesh, data);
}
