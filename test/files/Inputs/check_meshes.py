"""Has Gmsh and meshio write meshes in every way, and compares them with what gmsh.cpp reads."""

import gzip
import json
import subprocess
from pathlib import Path

import gmsh
import meshio
import numpy as np

HERE = Path(__file__).parent
FORMATS = [(1, 0), (2, 0), (2.2, 0), (2.2, 1), (3, 0), (3, 1), (4, 0), (4.1, 0), (4.1, 1)]


def read(*paths):
    print(*paths, flush=True)
    lines = subprocess.check_output(["./print", *paths], text=True).splitlines()
    mesh = {line.split(":")[0]: json.loads(line.split(":")[1]) for line in lines}
    mesh["points"] = np.array(mesh["points"])
    return mesh


def make(geometry, order=1, incomplete=0, solid=0):
    gmsh.clear()
    Path("model.geo").write_text(f'solid = {solid};\nInclude "{HERE / geometry}";\n')
    gmsh.open("model.geo")
    gmsh.option.setNumber("Mesh.SecondOrderIncomplete", incomplete)
    gmsh.model.mesh.generate(3)
    gmsh.model.mesh.setOrder(order)


def save(name, version=4.1, binary=0):
    gmsh.option.setNumber("Mesh.MshFileVersion", version)
    gmsh.option.setNumber("Mesh.Binary", binary)
    gmsh.write(name)
    return name


def places(points):
    return tuple(np.round(np.ravel(points), 8))


def cells_in_gmsh():
    tags, points, _ = gmsh.model.mesh.getNodes()
    place = dict(zip(tags, points.reshape(-1, 3), strict=True))
    _, elements, nodes = gmsh.model.mesh.getElements(gmsh.model.getDimension())
    rows = (r for e, n in zip(elements, nodes, strict=True) for r in n.reshape(len(e), -1))
    return sorted(places([place[tag] for tag in row]) for row in rows)


def check_cells(mesh, wanted, measure):
    """Each cell has the nodes that Gmsh gave it, in that order."""
    found = sorted(places(mesh["points"][row]) for row in mesh["cells"])
    assert found == wanted
    assert np.isclose(sum(mesh["measures"]), measure)
    np.testing.assert_allclose(mesh["means"], [mesh["points"][r].mean(0) for r in mesh["cells"]])


def check_groups(mesh):
    on_left = np.flatnonzero(np.isclose(mesh["points"][:, 0], 0))
    assert mesh["nodes of 1"] == list(on_left)
    assert {node for face in mesh["faces of 1"] for node in mesh["faces"][face]} == set(on_left)


def check_periodic(mesh):
    """Nodes and faces at x = 1 or y = 1, and only those, are joined to the other side."""
    period = np.array([1, 1, 0])
    points = mesh["points"]
    wrapped = np.where(np.isclose(points * period, 1), 0, points)
    np.testing.assert_allclose(points[mesh["periodic nodes"]], wrapped, atol=1e-8)
    middles = np.array([points[row].mean(0) for row in mesh["faces"]])
    across = period * (1.0 * np.isclose(middles, 0) - np.isclose(middles, 1))
    partners = np.array(mesh["periodic faces"])
    joined = across.any(axis=1)
    assert list(partners >= 0) == list(joined)
    np.testing.assert_allclose(middles[partners[joined]], (middles + across)[joined], atol=1e-8)


def check_formats():
    for solid, order in (0, 1), (0, 3), (1, 2):
        make("periodic.geo", order, solid=solid)
        wanted = cells_in_gmsh()
        for version, binary in FORMATS:
            mesh = read(save(f"{solid}-{order}-{version}-{binary}.msh", version, binary))
            check_cells(mesh, wanted, 1)
            check_groups(mesh)
            if version > 1:
                check_periodic(mesh)
    Path("packed.msh.gz").write_bytes(gzip.compress(Path("1-2-4.1-1.msh").read_bytes()))
    check_cells(read("packed.msh.gz"), wanted, 1)


def check_orders():
    for order, incomplete in (2, 0), (2, 1), (3, 0), (4, 1):
        make("../../dsl/usgrid/Inputs/hybrid.geo", order, incomplete)
        check_cells(read(save(f"order-{order}-{incomplete}.msh", binary=1)), cells_in_gmsh(), 4)


def check_partitions():
    for ghosts in 0, 1:
        make("periodic.geo", 2, solid=1)
        wanted = cells_in_gmsh()
        gmsh.option.setNumber("Mesh.PartitionCreateGhostCells", ghosts)
        gmsh.model.mesh.partition(3)
        for version, binary in (2.2, 0), (4, 0), (4.1, 1):
            for split in 0, 1:
                gmsh.option.setNumber("Mesh.PartitionSplitMeshFiles", split)
                name = save(f"parts-{ghosts}-{version}-{split}.msh", version, binary)
                mesh = read(*(sorted(Path().glob(f"{name[:-4]}_*.msh")) if split else [name]))
                check_cells(mesh, wanted, 1)
                check_groups(mesh)
    gmsh.option.setNumber("Mesh.PartitionSplitMeshFiles", 0)


def check_values(mesh):
    for step in 0, 1:
        np.testing.assert_allclose(mesh[f"place {step}"], mesh["points"] + step)
        np.testing.assert_allclose(mesh[f"middle {step}"], np.array(mesh["means"])[:, 0] + step)


def check_data():
    make("periodic.geo")
    model = gmsh.model.getCurrent()
    nodes, points, _ = gmsh.model.mesh.getNodes()
    cells = gmsh.model.mesh.getElementsByType(2)[0]
    middles = gmsh.model.mesh.getBarycenters(2, -1, False, True)[::3]
    place, middle = gmsh.view.add("place"), gmsh.view.add("middle")
    for step in 0, 1:
        gmsh.view.addHomogeneousModelData(place, step, model, "NodeData", nodes, points + step)
        gmsh.view.addHomogeneousModelData(middle, step, model, "ElementData", cells, middles + step)
    for version, binary in (2.2, 0), (2.2, 1), (4.1, 1), (4.1, 0):
        save("data.msh", version, binary)
        gmsh.option.setNumber("PostProcessing.SaveMesh", 1)
        gmsh.view.write(place, "data.msh")
        gmsh.option.setNumber("PostProcessing.SaveMesh", 0)
        gmsh.view.write(middle, "apart.msh")
        check_values(read("data.msh", "apart.msh"))
        gmsh.view.write(middle, "data.msh", append=True)
        check_values(read("data.msh"))


def check_meshio():
    """It also writes version 4.0 in binary, as Gmsh once did."""
    points = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    cells = np.array([[0, 1, 2], [0, 2, 3]])
    square = meshio.Mesh(points, [("triangle", cells)], {"place": points})
    link = [1, (2, 4), np.eye(4).ravel(), np.array([[1, 0], [2, 3]])]
    for version in "2.2", "4.0", "4.1":
        for binary in False, True:
            # The links that meshio writes in binary 4.0 break that format, and its own reader.
            is_periodic = (version, binary) != ("4.0", True)
            square.gmsh_periodic = [link] if is_periodic else None
            meshio.gmsh.write(f"meshio-{version}-{binary}.msh", square, version, binary)
            mesh = read(f"meshio-{version}-{binary}.msh")
            assert mesh["cells"] == cells.tolist()
            assert not is_periodic or mesh["periodic nodes"] == [0, 0, 3, 3]
            np.testing.assert_allclose(mesh["place 0"], points)


gmsh.initialize()
gmsh.option.setNumber("General.Verbosity", 1)
check_formats()
check_orders()
check_partitions()
check_data()
check_meshio()
