import argparse
import importlib

PARTS = {
    "speed": "the likelihood and a whole fit, against version 0.2.0 (the default; 5 minutes)",
    "gradient": "NUTS's gradient, against plain Stan's (3 minutes)",
    "scaling": "time and memory for other models, and at ten times the size (10 minutes)",
    "accuracy": "five seeds, on 100 and 548 subjects, against independent runs (12 minutes)",
    "agreement": "other models and data sets, against this project's NUTS (20 minutes)",
    "calibration": "simulation-based calibration on 500 data sets (15 minutes)",
    "false_effects": "covariate effects found in 200 data sets that have none (5 minutes)",
}

parser = argparse.ArgumentParser(
    prog="./run bench",
    epilog="\n".join(f"{name:15}{what}" for name, what in PARTS.items()),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("parts", nargs="*", choices=PARTS, metavar="PART")
for part in parser.parse_args().parts or ["speed"]:
    importlib.import_module(f"benchmarks.{part}").main()
