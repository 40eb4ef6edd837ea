import argparse
import sys

from mlcore.errors import ModelError
from mlcore.experiments import command

parser = argparse.ArgumentParser(prog="python -m mlcore.experiments", description=command.__doc__)
command.add_arguments(parser)
try:
    print(command.run(**vars(parser.parse_args())))
except ModelError as error:
    sys.exit(str(error))
