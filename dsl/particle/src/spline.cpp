#include <hpcweave/particle/spline.hpp>

#include <bit>

namespace hpcweave::particle {
namespace {

/// Pieces are numbered with an int.
constexpr std::size_t most_pieces = 1 << 30;

/// Over one spacing. Near the ends, fewer samples give it.
double rise_at(std::span<const double> y, std::size_t i) {
  const std::size_t last = y.size() - 1;
  if (i == 0) return y[1] - y[0];
  if (i == last) return y[last] - y[last - 1];
  if (i == 1 || i == last - 1) return 0.5 * (y[i + 1] - y[i - 1]);
  return ((y[i - 2] - y[i + 2]) + 8 * (y[i + 1] - y[i - 1])) / 12;
}

/// Any change of one word changes the result.
std::uint64_t mixed(std::uint64_t digest, std::uint64_t word) {
  return std::rotl((digest ^ word) * 0x100000001b3, 29);
}

} // namespace

Spline::Spline(std::span<const double> samples, double spacing, double first) {
  if (samples.size() < 2 || samples.size() > most_pieces)
    throw Error("a spline needs from 2 to 2^30 samples, not ", samples.size());
  if (!(spacing > 0 && std::isfinite(1 / spacing) && std::isfinite(spacing + first)))
    throw Error("a spline's samples start at ", first, " and are ", spacing,
                " apart; both must be finite, and the spacing positive");
  cubics_.knots = {first, 1 / spacing, int(samples.size()) - 1};
  cubics_.digest =
      mixed(mixed(0, std::bit_cast<std::uint64_t>(first)), std::bit_cast<std::uint64_t>(spacing));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (!std::isfinite(samples[i]))
      throw Error("a spline's sample at ", first + double(i) * spacing,
                  " is not finite; start the table past a pole");
    cubics_.digest = mixed(cubics_.digest, std::bit_cast<std::uint64_t>(samples[i]));
  }

  cubics_.pieces.reserve(samples.size() - 1);
  for (std::size_t i = 0; i + 1 < samples.size(); ++i) {
    const double step = samples[i + 1] - samples[i];
    const double before = rise_at(samples, i), after = rise_at(samples, i + 1);
    cubics_.pieces.push_back(
        {samples[i], before, 3 * step - 2 * before - after, before + after - 2 * step});
  }
}

PairSplines::PairSplines(const std::vector<std::vector<Spline>>& rows) : types_(int(rows.size())) {
  if (rows.empty()) throw Error("pair splines need at least one type");
  for (const std::vector<Spline>& row : rows) {
    if (row.size() != rows.size())
      throw Error("pair splines for ", types_, " types need as many in each row, not ", row.size());
    for (const Spline& spline : row) {
      const detail::Cubics& next = spline.cubics();
      if (next.knots != rows[0][0].cubics().knots)
        throw Error("pair splines must all have their samples at the same distances");
      if (cubics_.pieces.size() + next.pieces.size() > most_pieces)
        throw Error("pair splines can have 2^30 samples in all");
      cubics_.knots = next.knots;
      cubics_.pieces.insert(cubics_.pieces.end(), next.pieces.begin(), next.pieces.end());
      cubics_.digest = mixed(cubics_.digest, next.digest);
    }
  }
}

} // namespace hpcweave::particle
