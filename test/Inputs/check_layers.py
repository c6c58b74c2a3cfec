"""Usage: check_layers.py RUNTIME OBJECTS LAYER...

Prints each arrow from a folder of RUNTIME/src to a later one, and fails if there is any. An arrow
is an include, direct or not, of a header whose source is there, or the use of a symbol that an
object file under OBJECTS defines there.
"""

import re
import subprocess
import sys
from pathlib import Path

runtime, objects, layers = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
sources = sorted(path.relative_to(runtime / "src") for path in runtime.glob("src/**/*.cpp"))
folders = {source.parts[0] for source in sources}
if folders != set(layers):
    sys.exit(f"the folders {sorted(folders)} are not the layers {sorted(layers)}")
layer_of = {source: layers.index(source.parts[0]) for source in sources}


def included_by(path, found):
    for local, public in re.findall(r'#include (?:"(.+)"|<(hpcweave/.+)>)', path.read_text()):
        header = (path.parent / local if local else runtime / "include" / public).resolve()
        if header.exists() and header not in found:
            found.add(header)
            included_by(header, found)
    return found


def symbols(source, kinds):
    built = objects / f"{source}.o"
    table = subprocess.check_output(["nm", "--portability", built], text=True)
    return {name for name, kind, *_ in map(str.split, table.splitlines()) if kind in kinds}


built = [source for source in sources if (objects / f"{source}.o").exists()]
if len(built) < len(sources) / 2:
    sys.exit(f"{objects} lacks the object files")
definer = {name: source for source in built for name in symbols(source, "TDBR")}
source_of = {source.stem: source for source in sorted(sources, key=layer_of.get, reverse=True)}

arrows = set()
for source in sources:
    used = {source_of.get(header.stem) for header in included_by(runtime / "src" / source, set())}
    if source in built:
        used |= {definer.get(name) for name in symbols(source, "U")}
    arrows |= {f"{source} -> {to}" for to in used - {None} if layer_of[to] > layer_of[source]}
print(*sorted(arrows), sep="\n")
sys.exit(bool(arrows))
