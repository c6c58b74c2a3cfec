// Fields come from the files of NumPy, h5py and a Series, go to NumPy's, and are sampled, alike on
// any layout and in a run that resumes.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: hpcweave-c++ --aspects=checkpoint,mpi,omp,tile,%root/test/aspects/checkpoint/Inputs/stop_at.ah %s -o app
// RUN: %python %S/Inputs/arrays.py make
// RUN: %layouts '1x1 1x3 3x2' ./app . | FileCheck %s
// RUN: %python %S/Inputs/arrays.py check
// RUN: %root/test/aspects/checkpoint/Inputs/stop-and-resume '2x1:50 1x2:105' 3x1 %t/app %t
#include <hpcweave/sgrid.hpp>
#include <hpcweave/usgrid.hpp>

#include <iostream>

using namespace hpcweave;
using sgrid::Cell;
using sgrid::Field;
using sgrid::Grid;

namespace {

std::string folder;

std::string in(const char* name) { return folder + '/' + name; }

template <class T> T element(double first) {
  if constexpr (std::is_same_v<T, bool>)
    return int(first) % 2 == 1;
  else if constexpr (std::is_arithmetic_v<T>)
    return T(first);
  else
    return T::from([=](int k) { return first + k / 4.0; });
}

template <class T> T wanted(Index i, Index j, Index k) {
  return element<T>(double(i + 100 * j + 10'000 * k));
}

/// Checks what was read into `field`, and wipes it.
template <class T, int D> void check(Field<T, D>& field) {
  Sum<Index> faults;
  for_each(field.all(), field.cell(), write(field), faults, [](Cell at, T& value, auto faults) {
    faults += !(value == wanted<T>(at.i, at.j, at.k));
    value = {};
  });
  if (faults.value() > 0) throw Error(faults.value(), " values of '", field.name(), "' are wrong");
}

void refused(const std::function<void()>& action) {
  try {
    action();
    std::cout << "no error\n";
  } catch (const Error& error) {
    std::cout << error.what() << '\n';
  }
}

void read_boxes() {
  Field<double, 3> u(Grid<3>({11, 7, 5}, {.block = {4, 3, 2}}), "u");
  for (const char* name : {"box.npy", "box_fortran.npy", "box_big.npy", "box_3.npy"}) {
    read_npy(in(name), u);
    check(u);
  }
  read_npy(in("box_xzy.npy"), u, {.axes = "xzy"}), check(u);
  read_npy(in("box_int.npy"), u, {.convert = true}), check(u);
  read_raw<double>(in("box.raw"), u), check(u);
  read_hdf5(in("model.h5"), "packed", u, {.convert = true}), check(u);
  read_hdf5(in("model.h5"), "/rock/box", u);
  write_npy("box_out.npy", u);
  check(u);

  // CHECK: box_xzy.npy: the array has the shape (11, 5, 7), but field 'u' has (5, 7, 11) along "zyx"; it would fit with {.axes = "xzy"}
  read_npy(in("box.npy"), u);
  refused([&] { read_npy(in("box_xzy.npy"), u); });
  check(u);
  // CHECK-NEXT: box_int.npy: the array holds int64, but field 'u' holds float64; to convert
  refused([&] { read_npy(in("box_int.npy"), u); });
  // CHECK-NEXT: box.raw: the file has 3080 bytes, but the field's shape (5, 7, 11) in float32 takes 1540
  refused([&] { read_raw<float>(in("box.raw"), u); });
  // CHECK-NEXT: model.h5:rows: the array has the shape (40000, 3), but field 'u' has (5, 7, 11) along "zyx"{{$}}
  refused([&] { read_hdf5(in("model.h5"), "rows", u); });
  // CHECK-NEXT: model.h5: there is no dataset 'box'; it has /mask, /packed, /rock/box, /rows, /title
  refused([&] { read_hdf5(in("model.h5"), "box", u); });
  // CHECK-NEXT: model.h5:title: the dataset holds text
  refused([&] { read_hdf5(in("model.h5"), "title", u); });
  read_hdf5(in("views.h5"), "model", u), check(u);
  // CHECK-NEXT: views.h5:lost: its values are in 'lost.h5', which is missing
  refused([&] { read_hdf5(in("views.h5"), "lost", u); });
  // CHECK-NEXT: box.npy: this is no HDF5 file
  refused([&] { read_hdf5(in("box.npy"), "box", u); });
  // CHECK-NEXT: cut.npy: the file is cut short: it has 3207 bytes of 3208
  // CHECK-NEXT: complex.npy: the array has the type '<c16'
  // CHECK-NEXT: archive.npz: this is an archive
  // CHECK-NEXT: model.h5: this is no NumPy file
  // CHECK-NEXT: absent.npy: No such file or directory
  for (const char* name : {"cut.npy", "complex.npy", "archive.npz", "model.h5", "absent.npy"})
    refused([&] { read_npy(in(name), u); });
  // CHECK-NEXT: two.npy: 3208 more bytes follow its array; if it has several, choose one
  refused([&] { read_npy(in("two.npy"), u); });
  // CHECK-NEXT: two.npy: there is no array 2; it has 0 to 1
  refused([&] { read_npy(in("two.npy"), u, {.index = 2}); });
  read_npy(in("two.npy"), u, {.index = 1}), check(u);
  // CHECK-NEXT: cannot read field 'u' with the axes "xy"
  refused([&] { read_npy(in("box.npy"), u, {.axes = "xy"}); });
}

void read_planes() {
  const Grid<2> grid({11, 7}, {.block = {4, 3}});
  Field<double, 2> u(grid, "u"), on_nodes(Grid<2>({10, 6}), "n", sgrid::Centring::node);
  read_npy(in("plane_padded.npy"), u), check(u);
  read_npy(in("plane_padded.npy"), on_nodes), check(on_nodes);
  read_raw<float>(in("seismic.raw"), u,
                  {.axes = "xy", .offset = 13, .byte_order = std::endian::big});
  check(u);

  Field<float, 2> single(grid, "single");
  read_npy(in("plane_float.npy"), single);
  write_npy("float_out.npy", single);
  Field<bool, 2> mask(grid, "mask");
  read_npy(in("mask.npy"), mask), check(mask);
  read_hdf5(in("model.h5"), "mask", mask);
  write_npy("mask_out.npy", mask);
  // CHECK-NEXT: mask_255.npy: some of its values are no bool
  refused([&] { read_npy(in("mask_255.npy"), mask); });
  Field<int, 2> whole(grid, "whole");
  read_npy(in("plane_float.npy"), whole, {.convert = true}), check(whole);
  // CHECK-NEXT: halves.npy: some of its values are no int32, which field 'whole' holds
  refused([&] { read_npy(in("halves.npy"), whole, {.convert = true}); });

  Field<Vec<4>, 2> tensors(grid, "a/b tensor");
  read_npy(in("tensors.npy"), tensors);
  Field<Vec3, 2> vectors(grid, "vectors");
  read_npy(in("vectors.npy"), vectors), check(vectors);
  read_npy(in("vectors_first.npy"), vectors, {.axes = "cyx"});
  write_npy("vectors_out.npy", vectors);

  Series series("series");
  series.write(0.25, tensors, u);
  series.write(0.75, single);
  check(tensors);
  // CHECK-NEXT: times 0.25 0.75
  std::cout << "times " << read_frame("series", 0, tensors) << ' '
            << read_frame("series.xdmf", -1, u, {.name = "single", .convert = true}) << '\n';
  check(tensors), check(u);
  // CHECK-NEXT: series.xdmf: there is no frame 2; it has 0 to 1
  refused([&] { read_frame("series", 2, u); });
  // CHECK-NEXT: 000001.h5: the frame has no field 'u'; it has /grid/single
  refused([&] { read_frame("series", 1, u); });

  Field<double, 1> line(Grid<1>({11}), "line");
  read_npy(in("line.npy"), line);
  write_npy("line_out.npy", line);
}

/// A read comes after the kernels before it, and the next kernel sees it across the blocks' edges.
void step_and_sample() {
  const Grid<2> grid({11, 7}, {.block = {4, 3}});
  Field<double, 2> u(grid, "u", sgrid::periodic());
  std::vector<std::array<Index, 2>> points(10'000);
  for (Index n = 0; n < std::ssize(points); ++n) points[n] = {n * n % 11, n % 7};
  points.push_back({-1, 7});
  const sgrid::Probes probes(grid, points);
  const auto shift = [](auto u) { return u(1, 0); };
  for (Index steps = 1; steps <= 8; ++steps) {
    u.update(2, shift);
    read_npy(in("plane_padded.npy"), u);
    u.update(steps, shift);
    const std::vector<double> values = probes.sample(u);
    for (std::size_t n = 0; n < points.size(); ++n)
      if (values[n] != wanted<double>((points[n][0] + steps) % 11, points[n][1] % 7, 0))
        throw Error("probe ", n, " is wrong after ", steps, " steps");
  }
  // CHECK-NEXT: no block holds the address
  refused([&] { probes.sample(Field<double, 2>(grid, "bare")); });
}

void read_rows() {
  constexpr usgrid::Id size = 40'000;
  std::vector<Vec3> points(size);
  for (Index n = 0; n < size; ++n) points[n] = {double(n * 7919 % 211), double(n % 193), 0};
  const usgrid::Set set("scattered", points);
  usgrid::Field<Vec3> from_npy(set, "npy"), from_hdf5(set, "hdf5");
  read_npy(in("rows.npy"), from_npy);
  read_hdf5(in("model.h5"), "rows", from_hdf5);
  write_npy("rows_out.npy", from_npy);
  std::vector<usgrid::Id> ids;
  for (usgrid::Id n = size; n-- > 0;) ids.push_back(n);
  const std::vector<Vec3> values = usgrid::Probes(set, ids).sample(from_hdf5);
  for (usgrid::Id n = 0; n < size; ++n)
    if (values[n] != element<Vec3>(ids[n])) throw Error("row ", ids[n], " is wrong");
  // CHECK-NEXT: the array has the shape (11,), but field 'npy' has (40000, 3) along "xc"
  refused([&] { read_npy(in("line.npy"), from_npy); });

  const usgrid::Mesh mesh({.dimension = 1,
                           .points = {{2, 0, 0}, {0, 0, 0}, {1, 0, 0}},
                           .cells = usgrid::Rows(2, {0, 2, 2, 1})});
  Series("mesh").write(0, mesh.points());
  usgrid::Field<Vec3> places(mesh.nodes(), "point");
  read_frame("mesh", 0, places);
  // CHECK-NEXT: places 1
  std::cout << "places " << (places.values() == mesh.points().values()) << '\n';
}

void read_packed() {
  const std::string file = in("packed.h5");
  const Grid<2> grid({11, 7}, {.block = {4, 3}});
  Field<double, 2> u(grid, "u");
  Field<float, 2> single(grid, "single");
  Field<int, 2> whole(grid, "whole");
  read_hdf5(file, "scaled", u), check(u);
  read_hdf5(file, "single", single), check(single);
  // CHECK-NEXT: packed.h5:scaled: the array holds float64 once it is scaled, but field 'whole'
  refused([&] { read_hdf5(file, "scaled", whole); });
  for (const char* name : {"unsigned", "unsigned too"})
    read_hdf5(file, name, single, {.convert = true, .missing = 203}), check(single);
  // CHECK-NEXT: packed.h5:gaps: its _FillValue or missing_value marks some values as missing
  refused([&] { read_hdf5(file, "gaps", single); });
  read_hdf5(file, "gaps", whole, {.convert = true, .missing = 203}), check(whole);
  // CHECK-NEXT: packed.h5:plain: the attribute scale_factor is not a number
  refused([&] { read_hdf5(file, "plain", u); });
  read_hdf5(file, "plain", u, {.as_stored = true}), check(u);
}

} // namespace

// Usage: app FOLDER
int main(int, char** argv) {
  folder = argv[1];
  read_boxes();
  read_planes();
  step_and_sample();
  read_rows();
  read_packed();
}
