hpcweave_add_unit_test(usgrid SOURCES gmsh.cpp ordering.cpp resolution.cpp topology.cpp
                      USES hpcweave_usgrid)
