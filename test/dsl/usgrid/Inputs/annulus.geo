// A ring between radii 0.1 and 0.5. Laplace's energy on it tends to 2 pi / ln 5 = 3.90396.
SetFactory("OpenCASCADE");
Circle(1) = {0, 0, 0, 0.1};
Circle(2) = {0, 0, 0, 0.5};
Curve Loop(1) = {2};
Curve Loop(2) = {1};
Plane Surface(1) = {1, 2};
Physical Curve("inner", 7) = {1};
Physical Curve("outer", 8) = {2};
Physical Surface("ring", 9) = {1};
Physical Surface("everything", 10) = {1};
Mesh.MeshSizeMax = 0.02;
