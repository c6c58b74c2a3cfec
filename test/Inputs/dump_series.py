"""Prints a series as a reader sees it: the XDMF index, with each array fetched through h5py."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import h5py

KINDS = {"Float": "f", "Int": "i", "Char": "i", "UInt": "u", "UChar": "u"}


def values(item: ElementTree.Element, folder: Path) -> str:
    if item.get("Format") == "XML":
        return item.text
    name, path = item.text.split(":")
    with h5py.File(folder / name) as file:
        array = file[path][...]
    assert array.dtype.kind == KINDS[item.get("NumberType")]
    assert array.dtype.itemsize == int(item.get("Precision"))
    stated = [int(extent) for extent in item.get("Dimensions").split()]
    assert stated == [1] * (len(stated) - array.ndim) + list(array.shape)
    return f"{name} {array.dtype} {array.tolist()}"


def main() -> None:
    index = Path(sys.argv[1])
    for element in ElementTree.parse(index).iter():
        if element.tag in {"Grid", "Time", "Topology", "Geometry", "Attribute"}:
            arrays = [values(item, index.parent) for item in element.findall("DataItem")]
            print(element.tag, *element.attrib.values(), *arrays)


if __name__ == "__main__":
    main()
