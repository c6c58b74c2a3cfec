hpcweave_add_unit_test(particle SOURCES input.cpp particles.cpp search.cpp tables.cpp USES hpcweave_particle)
