/// Potentials of the embedded-atom method, from files in the formats funcfl and setfl.
///
/// An atom's energy is `embedding` at the sum of its neighbours' `density`, and half of each pair's
/// `r_times_pair` over its distance. Lengths are in ångströms, and energies in eV.
#pragma once

#include <hpcweave/particle/input.hpp>
#include <hpcweave/particle/spline.hpp>

namespace hpcweave::particle {

/// The energy of an atom as a function of the density at its place.
struct Embedding {
  Spline table;
  double greatest_density; ///< Beyond it, the energy goes on in a straight line.

  Tangent operator()(double density) const {
    const auto [value, slope] = table(density);
    return {density > greatest_density ? value + slope * (density - greatest_density) : value,
            slope};
  }
};

/// Vectors have an entry for type 1, 2, 3...
struct Eam {
  double cutoff;
  std::vector<std::string> elements;
  std::vector<double> masses;
  std::vector<Embedding> embeddings;
  PairSplines density; ///< What an atom gets from a neighbour.
  PairSplines r_times_pair;

  /// Throws if there is no such type.
  Tangent embedding(int type, double density) const {
    detail::check_type(type, int(embeddings.size()));
    return embeddings[type - 1](density);
  }
};

/// Reads funcfl, setfl or its Finnis-Sinclair form, gzipped or not. Type 1, 2, 3... are those
/// `elements`, or else all the file's in its order. Throws an Error that names the line and the
/// cause.
Eam read_eam(const std::filesystem::path& path, const std::vector<std::string>& elements = {});

/// Likewise for the types of `atoms`, whose masses become the potential's. docs/molecules.md says
/// how their elements are found.
Eam read_eam_for(Snapshot<3>& atoms, const std::filesystem::path& path);

} // namespace hpcweave::particle
