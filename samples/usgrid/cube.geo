// A cube of prisms for heat.cpp, with one side in the group "hot".
//   gmsh -3 cube.geo
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 1, 1};
Extrude {0, 0, 1} { Surface{1}; Layers{80}; Recombine; }
Physical Surface("hot") = {1};
Physical Volume("body") = {1};
Mesh.MeshSizeMax = 0.2;
