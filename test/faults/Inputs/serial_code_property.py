"""Generates programs of random serial code, and runs each on random layouts with random stops.

Whatever the stops, the last run must print what the serial build does, and leave the same files.

    serial_code_property.py FIRST_SEED COUNT
"""

import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
ASPECTS = "--aspects=checkpoint,mpi,omp,tile"
ROUNDS = 4

# Each may change `x`, on which all later kernels and files depend. NAME is one of a few file names,
# so that ingredients meet in the same files.
INGREDIENTS = [
    "u.update(NUMBER, [x = x](auto u) { return (u(1, 0) + u(0, -1)) / 2 + x; });",
    "mix(x, total(u));",
    "mix(x, u.at(NUMBER, NUMBER));",
    'std::ofstream("NAME", std::ios::app) << x << "\\n";',
    'std::ofstream("NAME") << x << " " << NUMBER << "\\n";',
    'mix(x, sum_of("NAME"));',
    'log << x << "\\n"; mix(x, double(log.tellp()));',
    'log << x << std::endl; mix(x, sum_of("log.txt"));',
    'std::fprintf(table, "%a\\n", x); mix(x, double(std::ftell(table)));',
    'std::fprintf(piped, "%a\\n", x);',
    'std::ofstream("draft") << x << "\\n"; fs::rename("draft", "NAME");',
    'if (fs::exists("NAME")) fs::rename("NAME", "NAME.bak");',
    'if (fs::exists("NAME")) fs::copy_file("NAME", "copy.txt", overwriting);',
    'mix(x, fs::remove("NAME"));',
    'if (fs::exists("NAME")) mix(x, double(fs::file_size("NAME")));',
    'std::ofstream(new_folder() / "x.txt") << x << "\\n";',
    'mix(x, double(fs::remove_all("run0")));',
    'mix(x, double(std::distance(fs::directory_iterator("."), {})));',
    'fs::remove("latest"); fs::create_symlink("NAME", "latest"); mix(x, sum_of("latest"));',
    'fs::rename(table_name, table_name + "+"); table_name += "+";',
    'mix(x, std::system("echo NUMBER >> NAME; exit NUMBER"));',
    'std::ofstream("to") << x << "\\n"; mix(x, std::system("wc -c < to > from") + sum_of("from"));',
    'mix(x, output_of("cat NAME 2>/dev/null | wc -c"));',
    'mix(x, hpcweave::once([&] { return std::vector{output_of("echo NUMBER"), x}; })[0]);',
    'hpcweave::once([&] { std::ofstream("NAME", std::ios::app) << -x << "\\n"; });',
    'mix(x, count_up("counter.txt"));',
    "mix(x, swap_with(scratch, x));",
    'mix(x, sum_of("given.txt"));',
    "if (double typed = 0; std::cin >> typed) mix(x, typed);",
    "mix(x, isatty(1));",
    'write_png("draft.png", u); fs::rename("draft.png", "NUMBER.png");',
    'write_png("picture" + std::to_string(round) + ".png", u);',
    "series.write(time += 1, u);",
    'try { write_png("absent/u.png", u); } catch (const hpcweave::Error&) { mix(x, 1); }',
    "mix(x, fail_above(u, u.at(NUMBER, NUMBER)));",
    "mix(x, overflows(u, x > 0.5));",
    "mix(x, agrees_with_itself(grid));",
    "std::thread([&] { log << x << std::endl; }).join();",
]


def program(seed):
    dice = random.Random(seed)
    lines = []
    for _ in range(16):
        line = dice.choice(INGREDIENTS)
        line = line.replace("NAME", dice.choice(["a.txt", "b.txt", "given.txt"]))
        lines.append(line.replace("NUMBER", str(dice.randint(1, 9))))
        if dice.random() < 0.4:
            lines.append("step(u, x);")
    body = "".join(f"      {{ {line} }}\n      may_stop();\n" for line in lines)
    return (
        f"struct Program{seed} : Ingredients {{\n  void run() {{\n"
        f"    for (int round = 0; round < {ROUNDS}; ++round) {{\n{body}      step(u, x);\n"
        '      std::printf("%a\\n", x);\n    }\n  }\n};\n'
    )


def build(seeds):
    source = '#include "ingredients.hpp"\n' + "".join(map(program, seeds))
    source += "int main(int, char** argv) {\n"
    for seed in seeds:
        source += f"  if (std::atoi(argv[1]) == {seed}) Program{seed}().run();\n"
    Path("programs.cpp").write_text(source + "}\n")
    for name, aspects in ("serial", []), ("woven", [ASPECTS]):
        subprocess.run(
            ["hpcweave-c++", *aspects, f"-I{HERE}", "programs.cpp", "-o", name], check=True
        )


def start_in(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "given.txt").write_text("1.5 2.5\n")
    (folder / "counter.txt").write_text("100\n")


def run(command, folder, settings):
    typed = " ".join(map(str, range(100)))
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | settings,
        input=typed,
        text=True,
        capture_output=True,
        timeout=120,
        check=False,
    )


def check(seed):
    dice = random.Random(-seed)
    whole, stopped, checkpoint = Path("whole"), Path("stopped"), Path("run.h5").absolute()
    start_in(whole)
    start_in(stopped)
    checkpoint.unlink(missing_ok=True)
    expected = run(["../serial", str(seed)], whole, {})
    assert expected.returncode == 0, expected.stderr

    story = []
    for stop in [*sorted(dice.sample(range(1, 16 * ROUNDS), dice.randint(0, 4))), 0]:
        # A run that is killed before its first save starts afresh, like a serial one.
        kill = checkpoint.exists() and dice.random() < 0.6
        settings = {
            "HPCWEAVE_CHECKPOINT": str(checkpoint),
            "HPCWEAVE_CHECKPOINT_EVERY": dice.choice(["0.02", "1000", "1000"]),
            "OMP_NUM_THREADS": str(dice.randint(1, 2)),
            "STOP_AT": str(stop),
            "STOP_WITH": str(int(signal.SIGKILL if kill else signal.SIGUSR1)),
            # What a killed MPI leaves behind stays in the test's folder.
            "OMPI_MCA_btl_vader_backing_directory": str(Path.cwd()),
            "OMPI_MCA_orte_tmpdir_base": str(Path.cwd()),
            "OMPI_MCA_odls_base_sigkill_timeout": "0",
        }
        ranks = dice.randint(1, 3)
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
        result = run([*launcher, "../woven", str(seed)], stopped, settings)
        story.append(
            f"{ranks} ranks, stop {stop}, kill {kill}: {result.returncode}\n{result.stderr}"
        )
        if result.returncode not in (75, 128 + signal.SIGKILL):
            break

    differences = subprocess.run(
        ["diff", "-r", "--no-dereference", whole, stopped],
        capture_output=True,
        text=True,
        check=False,
    ).stdout
    assert result.returncode == 0 and result.stdout == expected.stdout and not differences, (
        "\n".join([f"seed {seed}", *story, expected.stdout, result.stdout, differences])
    )
    return len(story) - 1


first, count = map(int, sys.argv[1:])
seeds = range(first, first + count)
build(seeds)
print(f"{count} programs agree, after {sum(map(check, seeds))} stops")
