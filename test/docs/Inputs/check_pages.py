"""Checks the manual: C++ is quoted from files that tests build, and links lead somewhere.

A block of C++ follows a line `<!-- from PATH -->`. Its lines stand in that file in the same order,
indentation aside; a line `...` stands for any. `<!-- sketch -->` marks a block that is no program.
"""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
BLOCK = re.compile(
    r"^(?:<!-- (?:from (\S+)|(sketch)) -->\n)?```(\w*)[^\n]*\n(.*?)^```", re.M | re.S
)
tests = "".join(
    path.read_text(errors="replace") for path in root.glob("test/**/*.*") if path.is_file()
)


def faults_of_block(source, code):
    if not (root / source).is_file():
        yield f"{source} does not exist"
        return
    in_folder = Path(source).parent.name in ("make", "cmake", "own_aspect", "own_dsl")
    if (
        not source.startswith(("test/", "aspects/"))
        and not in_folder
        and Path(source).name not in tests
    ):
        yield f"no test builds {source}"
    rest = iter(line.strip() for line in (root / source).read_text().splitlines())
    for line in map(str.strip, code.splitlines()):
        if line not in ("", "...", "// ...") and line not in rest:
            yield f"{source} lacks the line: {line}"
            return


def faults_of_page(page):
    text = page.read_text()
    for source, is_sketch, language, code in BLOCK.findall(text):
        if source:
            yield from faults_of_block(source, code)
        elif language in ("cpp", "c++") and not is_sketch:
            yield f"no file is named for the block: {code.splitlines()[0]}"
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text))
    for target in re.findall(r"\]\((?!\w+:)([^)#]+)", prose):
        if not (page.parent / target).exists():
            yield f"the link to {target} leads nowhere"
    if page.name != "README.md" and f"docs/{page.name}" not in (root / "README.md").read_text():
        yield "the README does not list this page"


pages = [root / "README.md", *sorted(root.glob("docs/*.md"))]
faults = [f"{page.name}: {fault}" for page in pages for fault in faults_of_page(page)]
print(*faults, f"{len(pages)} pages, {len(faults)} faults", sep="\n")
