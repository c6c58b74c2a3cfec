hpcweave_add_unit_test(usgrid SOURCES gmsh.cpp ordering.cpp topology.cpp USES hpcweave_usgrid)
