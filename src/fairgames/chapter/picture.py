"""A Matplotlib figure that shows itself, although pyplot did not make it."""

import io

from matplotlib.figure import Figure


class Picture(Figure):
    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=110)
        return file.getvalue()

    def show(self, warn: bool = True) -> None:
        """Open the picture in a window, as `pyplot.show` does."""
        from matplotlib import pyplot

        pyplot.figure(FigureClass=lambda **_: self)  # type: ignore[arg-type]
        pyplot.show()

    def __repr__(self) -> str:
        return '<A picture: use .show(), or .savefig("name.png")>'
