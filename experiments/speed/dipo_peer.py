"""Prints the seconds that dipo's DMRST parser takes over a folder of rs4 trees. It runs in dipo's own environment."""

import sys
import time

from dipo.rst.data.reader import infer_relation_types, read_rst_dir
from dipo.rst.parsers.dmrst.configuration_dmrst import DMRSTConfig
from dipo.rst.parsers.dmrst.modeling_dmrst import DMRSTParser


def main(folder: str) -> None:
    relations = infer_relation_types([folder])
    config = DMRSTConfig(folder, folder, relation_types=relations, model_name="FacebookAI/roberta-base")
    # Its heads are untrained, which changes the trees and not the cost.
    parser = DMRSTParser(config)
    trees = [tree for _, tree in read_rst_dir(folder, relation_types=relations)]
    parser.predict(trees[0])
    started = time.monotonic()
    for tree in trees:
        parser.predict(tree)
    print(time.monotonic() - started)


if __name__ == "__main__":
    main(sys.argv[1])
