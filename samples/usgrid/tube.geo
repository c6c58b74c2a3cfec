// A shock tube for euler.cpp: triangles left of the diaphragm, mostly quadrangles right of it.
//   gmsh -2 tube.geo
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 0.5, 0.02};
Rectangle(2) = {0.5, 0, 0, 0.5, 0.02};
Coherence;
Recombine Surface{2};
Physical Surface("left") = {1};
Physical Surface("right") = {2};
Mesh.MeshSizeMax = 0.0025;
