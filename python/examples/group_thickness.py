"""Usage: group_thickness.py TEMPLATE OUT SUBJECT...

Registers the subjects' left hemispheres, and writes their mean thickness as OUT/lh.mean.shape.gii.
"""

import sys
from pathlib import Path

import flo
import numpy as np


def main(template: Path, out: Path, *subjects: Path) -> None:
    study = flo.cortex(subjects, template, out, hemi="lh")
    name = f"lh.thickness.{template.resolve().name}"
    good = [file.output.with_name(name) for file in study.files if file.exit_code == 0]
    measured = [flo.read_data(path).values for path in good if path.exists()]
    if not measured:
        sys.exit("no subject has both a good registration and a thickness")
    flo.write_data(out / "lh.mean.shape.gii", np.nanmean(measured, axis=0))
    print(f"averaged {len(measured)} of {len(subjects)} subjects")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
