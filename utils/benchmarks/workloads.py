"""The paper's benchmark programs, and the hand-written code that each is compared with."""

from dataclasses import dataclass

from harness import Command, Run


@dataclass(frozen=True)
class Workload:
    source: str
    options: tuple[str, ...]
    # Of a side, in the paper's strong scaling. Its weak scaling gives each task half that.
    side: int
    steps: int
    baseline: str
    baseline_options: tuple[str, ...] = ()
    # What is printed before the value that all builds must agree on.
    result: str = "checksum"

    def command(self, program: object, side: int, steps: int | None = None) -> Command:
        return [program, *self.options, "--n", side, "--steps", steps or self.steps]

    def baseline_command(self, program: object, side: int) -> Command:
        return [program, *self.baseline_options, side, self.steps]

    def seconds(self, run: Run, side: int, steps: int | None = None) -> float:
        """Of one step."""
        if "glups" in run.output:
            return side * side / run.number("glups") / 1e9
        return run.number("seconds") / (steps or self.steps)


def mesh(order: str, *options: str, steps: int = 16) -> Workload:
    all_options = ("--order", order, *options)
    return Workload("samples/usgrid/jacobi.cpp", all_options, 4096, steps, "mesh_tuned", (order,))


WORKLOADS = {
    "SGrid": Workload("samples/sgrid/listing1.cpp", (), 4096, 32, "grid_plain"),
    "CaseC": mesh("consecutive"),
    "CaseR": mesh("random"),
    "Particle": Workload("samples/particle/walls.cpp", (), 512, 16, "walls_plain", (), "kinetic"),
    "CaseC-without-MMAT": mesh("consecutive", "--no-mmat", steps=2),
    "CaseR-without-MMAT": mesh("random", "--no-mmat", steps=2),
    "CaseR-as-numbered": mesh("random", "--no-renumbering", steps=4),
}
PAPERS = ("SGrid", "CaseC", "CaseR", "Particle")
