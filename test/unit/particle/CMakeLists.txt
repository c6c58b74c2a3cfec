hpcweave_add_unit_test(particle SOURCES input.cpp particles.cpp USES hpcweave_particle)
