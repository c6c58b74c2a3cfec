hpcweave_add_library(hpcweave_particle
  SOURCES src/arrivals.cpp src/bucket_grid.cpp src/engine.cpp src/input.cpp src/lammps_data.cpp
          src/migration.cpp src/neighbour_list.cpp src/neighbours.cpp src/storage.cpp
          src/table.cpp src/text_lines.cpp src/xyz.cpp src/xyz_writer.cpp
  USES hpcweave_runtime)
