hpcweave_add_library(hpcweave_usgrid
  SOURCES src/bisection.cpp src/drawing.cpp src/elements.cpp src/fence.cpp src/geometry.cpp
          src/gmsh.cpp src/links.cpp src/loop.cpp src/msh_scanner.cpp src/ordering.cpp src/painting.cpp
          src/relation.cpp src/resolution.cpp src/rows.cpp src/shapes.cpp src/topology.cpp
  USES hpcweave_runtime)
