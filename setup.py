import runpy
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
MODEL_FOLDERS = sorted(folder.name for folder in (HERE / "models").iterdir() if folder.is_dir())

setup(
    name="rsttools",
    version=runpy.run_path(str(HERE / "rsttools" / "version.py"))["__version__"],
    description="Unix filters for discourse analysis in Rhetorical Structure Theory",
    long_description=(HERE / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=[
        *find_packages(include=["rsttools*"]),
        "rsttools.models",
        *(f"rsttools.models.{n}" for n in MODEL_FOLDERS),
    ],
    package_dir={"rsttools.models": "models"},
    package_data={
        "rsttools": ["py.typed"],
        "rsttools.render.pages": ["*.css", "*.js"],
        **{f"rsttools.models.{name}": ["*"] for name in MODEL_FOLDERS},
    },
    install_requires=[
        "click>=8.2,<9",
        "huggingface_hub>=1,<3",
        "lxml>=5,<7",
        "markdown-it-py>=3,<5",
        "matplotlib>=3.8,<4",
        "nltk>=3.9,<4",
        "numpy>=1.26,<3",
        "py3langid>=0.4,<1",
        "PyYAML>=6,<7",
        "regex>=2023.10",
        "safetensors>=0.5,<1",
        "tokenizers>=0.22,<1",
        "torch>=2.13,<3",
        "tqdm>=4.66,<5",
        "transformers>=5,<6",
        "ufal.udpipe>=1.3,<2",
        "wcwidth>=0.2.13,<1",
    ],
    extras_require={
        "papers": ["semchunk>=4,<5"],
        "test": [
            *("build", "conllu", "hypothesis", "pytest", "pytest-xdist", "rst2dep", "selenium", "udtools"),
            *("mypy", "ruff", "types-lxml", "types-PyYAML", "types-regex", "types-tqdm"),
        ],
    },
    entry_points={
        "console_scripts": [
            f"{script.name} = rsttools.cli.{script.name.removeprefix('rst-')}:main"
            for script in sorted(HERE.glob("bin/rst-*"))
        ]
    },
)
