// The paper's Particle benchmark written by hand: double-buffered buckets of 16 particles, which
// never leave them, inside a ring of buckets of wall particles. The twin of samples/particle/walls.
// Usage: walls_plain N STEPS, where N is a multiple of 4
#include <cmath>
#include <string>
#include <vector>

#include "workload.hpp"

namespace {

constexpr double radius = 3.1, dt = 0.01;
constexpr long side = 4; // particles along a bucket

struct Particle {
  long id;
  double position[3], velocity[3], acceleration[3];
};

struct Bucket {
  Particle particles[side * side];
};

struct Tray {
  long buckets; // along a side, without the ring
  std::vector<Bucket> read, write;

  explicit Tray(long n) : buckets(n / side), read((buckets + 2) * (buckets + 2)) {
    for (long y = -side; y < n + side; ++y)
      for (long x = -side; x < n + side; ++x) {
        const long id = y * n + x + 1;
        Bucket& bucket = read[at((x + side) / side - 1, (y + side) / side - 1)];
        bucket.particles[(y + side) % side * side + (x + side) % side] = {
            id,
            {double(x) + 0.5, double(y) + 0.5, 0.5},
            {double(id * 7 % 101 - 50) / 1000, double(id * 13 % 103 - 51) / 1000, 0},
            {}};
      }
    write = read;
  }

  long at(long x, long y) const { return (y + 1) * (buckets + 2) + x + 1; }

  Particle advanced(const Particle& self, long x, long y) const {
    double push[3] = {};
    for (long j = y - 1; j <= y + 1; ++j)
      for (long i = x - 1; i <= x + 1; ++i)
        for (const Particle& other : read[at(i, j)].particles) {
          double d[3];
          for (int k = 0; k < 3; ++k) d[k] = self.position[k] - other.position[k];
          const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
          if (r2 >= radius * radius || &other == &self) continue;
          const double r = std::sqrt(r2), weight = radius / r - 1;
          for (int k = 0; k < 3; ++k) push[k] += weight / r * d[k];
        }
    Particle next = self;
    for (int k = 0; k < 3; ++k) {
      next.acceleration[k] = push[k];
      next.velocity[k] += dt * push[k];
      next.position[k] += dt * next.velocity[k];
    }
    return next;
  }
};

} // namespace

int main(int argc, char** argv) {
  if (argc != 3 || std::stol(argv[1]) % side != 0)
    return std::fputs("usage: walls_plain N STEPS, where N is a multiple of 4\n", stderr), 2;
  Tray tray(std::stol(argv[1]));
  const long steps = std::stol(argv[2]);

  const double start = workload::now();
  for (long step = 0; step < steps; ++step) {
    for (long y = 0; y < tray.buckets; ++y)
      for (long x = 0; x < tray.buckets; ++x)
        for (long p = 0; p < side * side; ++p)
          tray.write[tray.at(x, y)].particles[p] =
              tray.advanced(tray.read[tray.at(x, y)].particles[p], x, y);
    tray.read.swap(tray.write);
  }
  const double seconds = workload::now() - start;

  double kinetic = 0;
  for (long y = 0; y < tray.buckets; ++y)
    for (long x = 0; x < tray.buckets; ++x)
      for (const Particle& particle : tray.read[tray.at(x, y)].particles)
        for (const double v : particle.velocity) kinetic += 0.5 * v * v;
  std::printf("kinetic %.9e\nseconds %.3f\n", kinetic, seconds);
}
