"""Starts blockfold-plot."""

import sys

try:
    from blockfold_plot.main import main
except ImportError as missing:
    sys.exit(f"blockfold-plot: needs h5py and matplotlib: {missing}")

main()
