"""Figures printed beside their targets."""


class Report:
    def __init__(self) -> None:
        self.passed = True

    def heading(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def figure(
        self, name: str, value: float, unit: str = "", *, least: float | None = None, most: float | None = None
    ) -> None:
        """Print one figure, with its target if it has one, and remember a miss."""
        met = (least is None or value >= least) and (most is None or value <= most)
        self.passed &= met
        bounds = [
            f"{words} {bound:,.6g}" for words, bound in (("at least", least), ("at most", most)) if bound is not None
        ]
        target = f"{'met' if met else 'MISSED':7}{' and '.join(bounds)}" if bounds else ""
        print(f"  {name:56}{value:>12,.2f} {unit:12}{target}".rstrip(), flush=True)
