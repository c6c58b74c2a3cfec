hpcweave_add_unit_test(coupling SOURCES coupling.cpp USES hpcweave_coupling)
