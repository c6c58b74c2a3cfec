// RUN: rm -rf %t && mkdir -p %t/serial %t/woven && cd %t
// RUN: hpcweave-c++ %s -o plain
// RUN: hpcweave-c++ --aspects=mpi %s -o parallel
// DEFINE: %{dump} = %python %root/test/Inputs/dump_series.py

// RUN: ./plain --out 'serial/a <b> & c' && %{dump} 'serial/a <b> & c.xdmf' | FileCheck %s
// RUN: for ranks in 3 7; do \
// RUN:   %mpirun -n $ranks ./parallel --out 'woven/a <b> & c.xdmf' && diff -r serial woven || exit; \
// RUN: done

// Shuffled blocks come out in the order of their keys, and names stay text.
// CHECK:      Time 0
// CHECK-NEXT: Grid mesh
// CHECK-NEXT: Topology Mixed 3 {{.*}}/000000.h5 int64 [5, 0, 1, 4, 3, 4, 1, 2, 4, 2, 2, 2, 4]
// CHECK-NEXT: Geometry XY {{.*}} float64 {{\[}}[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [0.0, 1.0], [1.0, 1.0]]
// CHECK-NEXT: Attribute a/b: <"é"> & . Scalar Cell {{.*}} int32 [4, 3, 2]
// CHECK-NEXT: Grid particles
// CHECK-NEXT: Topology Polyvertex 1 3 {{.*}} int64 {{\[}}[0], [1], [2]]
// CHECK-NEXT: Geometry XYZ {{.*}} float32 {{\[}}[2.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0]]
// CHECK-NEXT: Attribute id Scalar Node {{.*}} int64 [800, 900, 1000]
// The mesh is stored once, and the particles' count varies, down to none.
// CHECK:      Time 0.1
// CHECK:      Topology Mixed 3 {{.*}}/000000.h5
// CHECK:      Attribute a/b{{.*}}/000001.h5
// CHECK:      Attribute id {{.*}} [799, 800, 899, 900, 999, 1000]
// CHECK:      Time 0.2
// CHECK:      Topology Polyvertex 1 0
// CHECK-NEXT: Geometry XYZ 0
// CHECK-NOT:  Attribute id

// A new run replaces a longer series, and leaves other files alone.
// RUN: ./plain --out short && touch short.frames/7.h5 && ./plain --out short --frames 1
// RUN: ls short.frames | tr '\n' ' ' | FileCheck %s --check-prefix=SHORT --match-full-lines
// SHORT: 000000.h5 7.h5
// RUN: ls short.meshio | tr '\n' ' ' | grep -x '000000.mesh.xdmf 000000.particles.xdmf '

// A run that is killed in its third frame leaves two.
// RUN: not --crash ./plain --out killed --fault kill
// RUN: %{dump} killed.xdmf | grep -c Time | grep -x 2

// So does one that fails there, with one message and no partial file.
// RUN: not %mpirun -n 3 ./parallel --out full --fault full 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FULL --implicit-check-not='{{hpcweave|HDF5}}'
// FULL: hpcweave: error: cannot write 'full.frames/000002.h5': File too large
// RUN: %{dump} full.xdmf | grep -c Time | grep -x 2
// RUN: ls -A full.frames | wc -l | grep -x 2
// A program may catch the error, and write the frame once there is room.
// RUN: ./plain --out 'woven/a <b> & c' --fault full --retry && diff -r serial woven

// RUN: not %mpirun -n 3 ./parallel --out no/such 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PATH --implicit-check-not=hpcweave
// PATH: hpcweave: error: cannot write 'no/such.xdmf': No such file or directory
// RUN: not ./plain --out a:b 2>&1 | grep "cannot name a series 'a:b'"
// RUN: not ./plain --out bad --name $'\xff' 2>&1 | grep -a "must be UTF-8"
// RUN: not ./plain --out bad --name $'a\nb' 2>&1 | grep "without control characters"
// RUN: not ls bad.frames

// A run whose first frames are skipped continues the series and drops what came later.
// RUN: hpcweave-c++ --aspects=%S/Inputs/skip_two_frames.ah %s -o resumed
// RUN: ./plain --out again --frames 5 && ./resumed --out again --name new
// RUN: %{dump} again.xdmf | FileCheck %s --check-prefix=AGAIN --implicit-check-not=Time
// RUN: ls -A again.frames | wc -l | grep -x 3
// AGAIN: Time 0{{$}}
// AGAIN: Attribute a/b
// AGAIN: Time 0.1
// AGAIN: Attribute a/b
// AGAIN: Time 0.2
// AGAIN: Attribute new
// Its files are those of an unbroken run, and it writes the mesh again only if that is gone.
// RUN: mkdir whole broken && ./plain --out whole/run && ./plain --out broken/run --frames 2
// RUN: ./resumed --out broken/run && diff -r whole broken
// RUN: ./resumed --out fresh && %{dump} fresh.xdmf | grep "Topology Mixed 3 .*/000002.h5"

#include <hpcweave/options.hpp>
#include <hpcweave/output.hpp>

#include <sys/resource.h>

#include <csignal>

using namespace hpcweave;
using output::Format;

template <class T> void fill(Store& store, const std::vector<T>& values) {
  for (std::size_t i = 0; i < values.size(); ++i) store.set({Index(i), 0, 0}, &values[i]);
}

/// A quadrangle, a triangle and a line on five nodes, neither in their own order.
struct MixedMesh {
  using Point = std::array<double, 2>;
  struct Cell {
    int size;
    output::CellShape shape;
    std::array<Index, 4> nodes;
  };

  explicit MixedMesh(std::string name) : name(std::move(name)) {
    fill<int>(node_keys, {3, 0, 4, 2, 1});
    fill<Point>(points, {{0, 1}, {0, 0}, {1, 1}, {2, 0}, {1, 0}});
    fill<Index>(cell_keys, {2, 0, 1});
    fill<Cell>(cells, {{2, output::CellShape::line, {2, 4}},
                       {4, output::CellShape::quadrangle, {0, 1, 4, 3}},
                       {3, output::CellShape::triangle, {1, 2, 4}}});
  }

  friend void describe(output::Frame& frame, const MixedMesh& mesh) {
    const auto connect = [&mesh](output::Sink& sink) {
      output::stream_with_keys(
          mesh.cells, mesh.cell_keys, sink.folder(), [&](Index key, const std::byte* element) {
            const auto cell = ByteReader({element, sizeof(Cell)}).value<Cell>();
            sink.cell(key, cell.shape, std::span(cell.nodes).first(cell.size));
          });
    };
    const output::Array points{"", Format::of<Point>(),
                               output::by_key(mesh.points, mesh.node_keys)};
    frame.add(output::Mesh{"mesh", &mesh, points, connect, mesh.points.version()})
        .on_cells.push_back(
            {mesh.name, Format::of<int>(), output::by_key(mesh.cells, mesh.cell_keys)});
  }

  std::string name;
  Env node_env{{5, 1, 1}, {2, 1, 1}}, cell_env{{3, 1, 1}, ones};
  Store node_keys{node_env, "keys", sizeof(int)}, points{node_env, "points", sizeof(Point)};
  Store cell_keys{cell_env, "keys", sizeof(Index)}, cells{cell_env, "cells", sizeof(Cell)};
};

struct Swarm {
  using Position = std::array<float, 3>;

  void populate(Index per_block) {
    Step& step = env.begin();
    step.writes(ids);
    step.writes(positions);
    env.run([&](const Block& block) {
      auto* id = ids.resize(block, per_block).as<Index>();
      auto* position = positions.resize(block, per_block).as<Position>();
      for (Index i = 0; i < per_block; ++i) {
        id[i] = 1000 - 100 * block.id - i;
        position[i] = {float(block.id), float(i), 0};
      }
    });
  }

  friend void describe(output::Frame& frame, const Swarm& swarm) {
    const output::Array points{"", Format::of<Position>(),
                               output::by_key(swarm.positions, swarm.ids)};
    const auto ids = [&swarm](output::Sink& sink) {
      output::by_key(swarm.ids, swarm.ids)(sink);
      if (swarm.dies) std::raise(SIGKILL);
    };
    frame.add(output::Mesh{"particles", &swarm, points, {}})
        .on_points.push_back({"id", Format::of<Index>(), ids});
  }

  bool dies = false;
  Env env{{3, 1, 1}, ones};
  Store ids{env, "ids", sizeof(Index), Layout::ragged};
  Store positions{env, "positions", sizeof(Position), Layout::ragged};
};

/// Stands in for a full disk.
void limit_files_to(rlim_t bytes) {
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  setrlimit(RLIMIT_FSIZE, &limit);
}

int main(int argc, char** argv) {
  std::string path, fault, name = "a/b: <\"é\"> & .";
  int frames = 3;
  bool retry = false;
  parse_options(argc, argv,
                {{"out", path, "the series"},
                 {"frames", frames, "how many to write"},
                 {"name", name, "of the mesh's field"},
                 {"fault", fault, "in the third frame", one_of({"kill", "full"})},
                 {"retry", retry, "after an error"}});

  const MixedMesh mesh(name);
  Swarm swarm;
  Series out(path);
  for (int frame = 0; frame < frames; ++frame) {
    swarm.populate((frame + 1) % 3);
    swarm.dies = frame == 2 && fault == "kill";
    if (frame == 2 && fault == "full") limit_files_to(1000);
    try {
      out.write(0.1 * frame, mesh, swarm);
    } catch (const Error&) {
      if (!retry) throw;
      limit_files_to(RLIM_INFINITY);
      out.write(0.1 * frame, mesh, swarm);
    }
  }
}
