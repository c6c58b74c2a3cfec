// A unit square or cube that is periodic along x and y, with a face that is in two groups.
DefineConstant[solid = 0];
SetFactory("OpenCASCADE");
If (solid)
  Box(1) = {0, 0, 0, 1, 1, 1};
  Periodic Surface{2} = {1} Translate{1, 0, 0};
  Periodic Surface{4} = {3} Translate{0, 1, 0};
  Physical Surface("left", 1) = {1};
  Physical Surface("sides", 2) = {1:6};
  Physical Volume("all", 3) = {1};
Else
  Rectangle(1) = {0, 0, 0, 1, 1};
  Periodic Curve{2} = {4} Translate{1, 0, 0};
  Periodic Curve{3} = {1} Translate{0, 1, 0};
  Physical Curve("left", 1) = {4};
  Physical Curve("sides", 2) = {1:4};
  Physical Surface("all", 3) = {1};
EndIf
Mesh.MeshSizeMin = 0.3;
Mesh.MeshSizeMax = 0.3;
