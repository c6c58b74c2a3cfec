/// A field without its element type.
#pragma once

#include <hpcweave/sgrid/detail/grid_state.hpp>

namespace hpcweave::sgrid::detail {

using dsl::observe, dsl::SideFunction, dsl::SideRule;

class FieldState : public dsl::LatticeField {
public:
  FieldState(const std::shared_ptr<GridState>& grid, const std::string& name, ElementFormat format,
             Centring centring);

  GridState& grid() const { return static_cast<GridState&>(lattice()); }
  std::shared_ptr<GridState> shared_grid() const {
    return std::static_pointer_cast<GridState>(shared_lattice());
  }
  Centring centring() const { return centring_; }
  /// Makes room for the narrowest ring now, which later would move all values.
  void expect_reads_around();

private:
  Centring centring_;
};

inline std::shared_ptr<FieldState> make_field(const std::shared_ptr<GridState>& grid,
                                              const std::string& name, ElementFormat format,
                                              Centring centring) {
  observe(*grid);
  return {new FieldState(grid, name, format, centring), [](FieldState* field) {
            dsl::retire(*field);
            delete field;
          }};
}

} // namespace hpcweave::sgrid::detail
