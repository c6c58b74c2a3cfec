// The problem of samples/particle/lj.cpp in CUDA by hand: a thread for each atom, and full
// neighbour lists stored by column, which are rebuilt from bins once an atom has moved half the
// skin. Atoms keep the file's order, so that should follow space, as a crystal's does.
// Usage: lj DATA STEPS, where DATA is a LAMMPS file of a cube of atoms with mass 1, in order of id
#include "device.cuh"

#include <fstream>
#include <string>

constexpr double cutoff = 2.5, skin = 0.3, dt = 0.005;
constexpr int bin_capacity = 64, list_capacity = 160, threads = 128;

struct alignas(32) Point {
  double x, y, z;
  /// In a bin, the atom's number.
  long atom;
};

struct System {
  int atoms, bins_a_side;
  double side, inverse_side;
  Point *position, *velocity, *force, *listed_at, *binned;
  int *bin_size, *list_size, *list, *is_stale;

  __device__ Point between(Point a, Point b) const {
    const auto nearest = [&](double d) { return d - side * rint(d * inverse_side); };
    return {nearest(a.x - b.x), nearest(a.y - b.y), nearest(a.z - b.z)};
  }
  __device__ int bin_of(Point p, int dx = 0, int dy = 0, int dz = 0) const {
    const auto along = [&](double x, int shift) {
      const int bin = (int(floor(x * inverse_side * bins_a_side)) + shift) % bins_a_side;
      return bin < 0 ? bin + bins_a_side : bin;
    };
    return (along(p.z, dz) * bins_a_side + along(p.y, dy)) * bins_a_side + along(p.x, dx);
  }
};

__host__ __device__ double square(Point r) { return r.x * r.x + r.y * r.y + r.z * r.z; }
__device__ Point plus(Point a, double scale, Point b) {
  return {a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

__global__ void fill_bins(System s) {
  const long i = thread_number();
  if (i >= s.atoms) return;
  const Point p = s.listed_at[i] = s.position[i];
  const int bin = s.bin_of(p), slot = atomicAdd(s.bin_size + bin, 1);
  if (slot >= bin_capacity) __trap();
  s.binned[bin * bin_capacity + slot] = {p.x, p.y, p.z, i};
}

__global__ void make_lists(System s) {
  const long i = thread_number();
  if (i >= s.atoms) return;
  const Point p = s.position[i];
  int size = 0;
  for (int near = 0; near < 27; ++near) {
    const int bin = s.bin_of(p, near % 3 - 1, near / 3 % 3 - 1, near / 9 - 1);
    for (int slot = 0, end = s.bin_size[bin]; slot < end; ++slot) {
      const Point q = s.binned[bin * bin_capacity + slot];
      if (q.atom == i || square(s.between(p, q)) >= (cutoff + skin) * (cutoff + skin)) continue;
      if (size == list_capacity) __trap();
      s.list[long(size++) * s.atoms + i] = q.atom;
    }
  }
  s.list_size[i] = size;
}

__global__ void kick_and_drift(System s) {
  const long i = thread_number();
  if (i >= s.atoms) return;
  const Point v = s.velocity[i] = plus(s.velocity[i], 0.5 * dt, s.force[i]);
  const Point p = s.position[i] = plus(s.position[i], dt, v);
  if (square(plus(p, -1, s.listed_at[i])) > 0.25 * skin * skin) *s.is_stale = 1;
}

__global__ void find_forces_and_kick(System s, double kick) {
  const long i = thread_number();
  if (i >= s.atoms) return;
  const Point p = s.position[i];
  Point f{};
#pragma unroll 4
  for (int k = 0, end = s.list_size[i]; k < end; ++k) {
    const Point r = s.between(p, s.position[s.list[long(k) * s.atoms + i]]);
    const double r2 = square(r), s2 = 1 / r2, s6 = s2 * s2 * s2;
    f = plus(f, r2 < cutoff * cutoff ? 48 * s6 * (s6 - 0.5) * s2 : 0, r);
  }
  s.force[i] = f;
  s.velocity[i] = plus(s.velocity[i], kick, f);
}

System read_system(const char* path) {
  std::ifstream file(path);
  System s{};
  std::vector<Point> position, velocity;
  for (std::string line; std::getline(file, line);) {
    long id = 0, type = 0;
    if (line.ends_with(" atoms")) {
      s.atoms = std::stoi(line);
      position.resize(s.atoms);
      velocity.resize(s.atoms);
    } else if (line.ends_with(" xlo xhi")) {
      s.side = std::stod(line.substr(line.find(' ')));
    } else if (line.starts_with("Atoms")) {
      for (Point& p : position) file >> id >> type >> p.x >> p.y >> p.z;
    } else if (line.starts_with("Velocities")) {
      for (Point& v : velocity) file >> id >> v.x >> v.y >> v.z;
    }
  }
  s.bins_a_side = int(s.side / (cutoff + skin));
  if (s.atoms == 0 || s.bins_a_side < 3) {
    std::fprintf(stderr, "%s holds no atoms, or its cube is less than three bins wide\n", path);
    std::exit(1);
  }
  s.inverse_side = 1 / s.side;
  s.position = to_device(position);
  s.velocity = to_device(velocity);
  return s;
}

int main(int argc, char** argv) {
  if (argc != 3) return std::fputs("usage: lj DATA STEPS\n", stderr), 2;
  System s = read_system(argv[1]);
  const long bins = long(s.bins_a_side) * s.bins_a_side * s.bins_a_side;
  s.force = device_array<Point>(s.atoms);
  s.listed_at = device_array<Point>(s.atoms);
  s.binned = device_array<Point>(bins * bin_capacity);
  s.bin_size = device_array<int>(bins);
  s.list_size = device_array<int>(s.atoms);
  s.list = device_array<int>(long(s.atoms) * list_capacity);
  s.is_stale = device_array<int>(1);

  const unsigned blocks = blocks_for(s.atoms, threads);
  const auto rebuild = [&] {
    check(cudaMemsetAsync(s.is_stale, 0, sizeof(int)));
    check(cudaMemsetAsync(s.bin_size, 0, bins * sizeof(int)));
    fill_bins<<<blocks, threads>>>(s);
    make_lists<<<blocks, threads>>>(s);
  };
  rebuild();
  find_forces_and_kick<<<blocks, threads>>>(s, 0);
  const double seconds = time_steps(std::atol(argv[2]), [&] {
    kick_and_drift<<<blocks, threads>>>(s);
    if (to_host(s.is_stale, 1)[0]) rebuild();
    find_forces_and_kick<<<blocks, threads>>>(s, 0.5 * dt);
  });

  double twice_kinetic = 0;
  for (const Point& v : to_host(s.velocity, s.atoms)) twice_kinetic += square(v);
  std::printf("temp %.10f seconds %.3f\n", twice_kinetic / (3.0 * s.atoms - 3), seconds);
}
