// Every kind of series opens in both of VTK's XDMF readers, and meshes and particles in meshio,
// with the right values in the right places.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ %s -o write
// RUN: gmsh -v 1 -3 %root/test/dsl/usgrid/Inputs/hybrid.geo -o hybrid.msh
// RUN: ./write && %python %S/Inputs/check_viewers.py
#include <hpcweave/particle.hpp>
#include <hpcweave/sgrid.hpp>
#include <hpcweave/usgrid.hpp>

using namespace hpcweave;

/// What every field holds at `at` in that frame. Each further component holds one more.
template <class T> T value(Vec3 at, int frame) {
  const double first = 4 * at[0] + 8 * at[1] + 16 * at[2] + frame;
  if constexpr (std::is_arithmetic_v<T>) {
    return T(first);
  } else {
    T row{};
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = first + double(i);
    return row;
  }
}

template <class T, int D>
auto on_grid(const sgrid::Grid<D>& grid, const char* name, int frame,
             sgrid::Centring centring = sgrid::Centring::cell) {
  sgrid::Field<T, D> field(grid, name, centring);
  for (const Block* block : grid.state()->env.owned())
    for_each_address(field.state().store().elements(*block), [&](Address address) {
      const sgrid::Cell at = grid.state()->placement(centring)(address);
      const T element = value<T>({at.x, at.y, at.z}, frame);
      field.state().store().set(address, &element);
    });
  return field;
}

template <int D> void write_grid(const std::string& name, const sgrid::Grid<D>& grid) {
  using enum sgrid::Centring;
  Series cells(name), staggered(name + "_staggered");
  for (int frame = 0; frame < 2; ++frame) {
    cells.write(
        frame, on_grid<double>(grid, "double", frame), on_grid<float>(grid, "float", frame),
        on_grid<std::int8_t>(grid, "int8", frame), on_grid<std::uint8_t>(grid, "uint8", frame),
        on_grid<std::int16_t>(grid, "int16", frame), on_grid<std::uint16_t>(grid, "uint16", frame),
        on_grid<int>(grid, "int32", frame), on_grid<unsigned>(grid, "uint32", frame),
        on_grid<Index>(grid, "int64", frame), on_grid<std::uint64_t>(grid, "uint64", frame),
        on_grid<Vec2>(grid, "two", frame), on_grid<Vec3>(grid, "three", frame),
        on_grid<Vec<5>>(grid, "five", frame), on_grid<Vec<6>>(grid, "six 100%", frame),
        on_grid<Vec<9>>(grid, "nine", frame), on_grid<double>(grid, "nodal", frame, node),
        on_grid<Vec3>(grid, "nodal three", frame, node));
    staggered.write(frame, on_grid<double>(grid, "double", frame),
                    on_grid<double>(grid, "across", frame, x_face));
  }
}

template <class T>
auto on_mesh(const usgrid::ConstField<Vec3>& places, const char* name, int frame) {
  std::vector<T> values;
  for (const Vec3& at : places.values()) values.push_back(value<T>(at, frame));
  return usgrid::Field<T>(places.set(), name, values);
}

/// The mean of the corners of each element.
usgrid::Field<Vec3> middles(const usgrid::Mesh& mesh, const usgrid::Map& corners) {
  const std::vector<Vec3> points = mesh.points().values();
  const usgrid::Rows rows = corners.rows();
  std::vector<Vec3> means(rows.size());
  for (usgrid::Id i = 0; i < rows.size(); ++i)
    for (const usgrid::Id node : rows[i]) means[i] += points[node] / double(rows[i].size());
  return {corners.from(), "middle", means};
}

void write_mesh(const std::string& name, const usgrid::MeshArrays& arrays) {
  const usgrid::Mesh mesh(arrays);
  const auto cells = middles(mesh, mesh.cell_nodes()), faces = middles(mesh, mesh.face_nodes());
  Series whole(name), parts(name + "_parts");
  for (int frame = 0; frame < 2; ++frame) {
    whole.write(frame, on_mesh<double>(cells, "double", frame), on_mesh<Vec2>(cells, "two", frame),
                on_mesh<Vec<5>>(cells, "five", frame),
                on_mesh<double>(mesh.points(), "nodal", frame),
                on_mesh<Vec3>(mesh.points(), "nodal three", frame));
    parts.write(frame, on_mesh<double>(cells, "double", frame),
                on_mesh<double>(faces, "across", frame));
  }
}

usgrid::MeshArrays mirrored(usgrid::MeshArrays mesh) {
  for (Vec3& point : mesh.points) point[0] = 2 - point[0];
  return mesh;
}

template <int D> void write_particles(const std::string& name, const std::vector<double>& times) {
  const auto everywhere = [](double x) { return Vec<D>::from([=](int) { return x; }); };
  particle::Particles<D> particles({everywhere(0), everywhere(8)}, {.cutoff = 1});
  particle::Attribute<double> scalar(particles, "double");
  particle::Attribute<Vec<D>> vector(particles, D == 2 ? "two" : "three");
  Series out(name), inflow(name + "_inflow");
  inflow.write(-1, scalar, particle::Attribute<Vec<5>>(particles, "five"));
  for (int frame = 0; frame < std::ssize(times); ++frame) {
    const Vec<D> added = Vec<D>::from([&](int axis) { return 1 + frame + 0.5 * axis; });
    particles.add({added});
    const std::vector<Vec<D>> places = particles.position().values();
    for (particle::Id id = 1; id <= frame + 1; ++id) {
      Vec3 at{};
      std::ranges::copy(places[id - 1], at.begin());
      scalar.set(id, value<double>(at, frame));
      vector.set(id, value<Vec<D>>(at, frame));
    }
    out.write(times[frame], scalar, vector);
    inflow.write(frame, scalar);
  }
}

int main() {
  write_grid("line", sgrid::Grid<1>({3}, {.size = {1.5}, .origin = {1}}));
  write_grid("plane", sgrid::Grid<2>({3, 2}, {.size = {1.5, 2}, .origin = {1, 0.5}}));
  write_grid("strip", sgrid::Grid<2>({3, 1}));
  write_grid("box", sgrid::Grid<3>({4, 3, 2}, {.size = {2, 3, 3}, .origin = {1, 0.5, 0.25}}));
  write_grid("slab", sgrid::Grid<3>({1, 3, 1}));
  Series changing("changing");
  changing.write(0, on_grid<double>(sgrid::Grid<2>({3, 2}), "double", 0));
  changing.write(1, on_grid<double>(sgrid::Grid<2>({4, 5}), "double", 1));
  changing.write(2, on_grid<double>(sgrid::Grid<3>({2, 2, 2}), "double", 2));

  const usgrid::MeshArrays hybrid = usgrid::read_gmsh("hybrid.msh");
  write_mesh("solids", hybrid);
  write_mesh("mirrored", mirrored(hybrid));
  Series("old_prisms", {.prisms_for_old_vtk = true}).write(0, usgrid::Mesh(hybrid).measures());
  const std::vector<Vec3> points{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {2, 0, 0}};
  write_mesh(
      "polygons",
      {.dimension = 2, .points = points, .cells = usgrid::Rows({0, 4, 7}, {0, 1, 2, 3, 1, 2, 4})});
  write_mesh("lines", {.dimension = 1, .points = points, .cells = usgrid::Rows(2, {0, 1, 1, 4})});

  write_particles<2>("discs", {0, 1});
  write_particles<3>("balls", {0, 1});
  write_particles<3>("same_time", {0, 0, 1, 1});
  write_particles<3>("close_times", {0.3, 0.1 + 0.2});
  write_particles<3>("tiny_times", {0, 1e-12, 2e-12});
}
