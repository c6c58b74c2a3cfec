// Two boxes of tetrahedra that do not touch. Laplace's energy between the ends is the sum of area
// over length, 1 / 2 + 1 / 1.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 2, 1, 1};
Box(2) = {0, 2, 0, 1, 1, 1};
Physical Surface("hot") = {1, 7};
Physical Surface("cold") = {2, 8};
Physical Volume("boxes") = {1, 2};
Mesh.MeshSizeMax = 0.15;
