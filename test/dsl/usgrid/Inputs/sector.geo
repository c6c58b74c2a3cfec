// A sixth of a ring, whose straight sides are a rotation apart.
Point(1) = {0, 0, 0};
Point(2) = {1, 0, 0};
Point(3) = {2, 0, 0};
Point(4) = {2 * Cos(Pi / 3), 2 * Sin(Pi / 3), 0};
Point(5) = {Cos(Pi / 3), Sin(Pi / 3), 0};
Line(1) = {2, 3};
Circle(2) = {3, 1, 4};
Line(3) = {5, 4};
Circle(4) = {2, 1, 5};
Curve Loop(1) = {1, 2, -3, -4};
Plane Surface(1) = {1};
Periodic Curve{3} = {1} Rotate{{0, 0, 1}, {0, 0, 0}, Pi / 3};
// These lines are in no group, so the file has their link but not their nodes.
Point(6) = {3, 0, 0};
Point(7) = {3, 1, 0};
Point(8) = {4, 0, 0};
Point(9) = {4, 1, 0};
Line(5) = {6, 7};
Line(6) = {8, 9};
Periodic Curve{6} = {5} Translate{1, 0, 0};
Physical Curve("left") = {1};
Physical Surface("all") = {1};
Mesh.MeshSizeMax = 0.1;
