# An ordinary Makefile but for this line. `make CXX=hpcweave-c++` gives the serial build.
CXX = hpcweave-c++ --aspects=mpi,omp

CXXFLAGS = -O2 -Wall -Wextra
CPPFLAGS = -MMD -MP
objects = main.o heat.o

heat: $(objects)
	$(CXX) $(LDFLAGS) $^ -o $@

clean:
	$(RM) heat $(objects) $(objects:.o=.d)

.PHONY: clean
-include $(objects:.o=.d)
