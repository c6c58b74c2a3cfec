// A box of 2 x 1 x 2: hexahedra and prisms below, tetrahedra and pyramids above.
Point(1) = {0, 0, 0, 0.3};
Extrude {1, 0, 0} { Point{1}; }
Extrude {1, 0, 0} { Point{2}; }
left[] = Extrude {0, 1, 0} { Curve{1}; };
right[] = Extrude {0, 1, 0} { Curve{2}; };
Transfinite Curve{:} = 5;
Transfinite Surface{left[1]};
Recombine Surface{left[1]};
hexahedra[] = Extrude {0, 0, 1} { Surface{left[1]}; Layers{4}; Recombine; };
prisms[] = Extrude {0, 0, 1} { Surface{right[1]}; Layers{4}; Recombine; };
Extrude {0, 0, 1} { Surface{hexahedra[0], prisms[0]}; }
