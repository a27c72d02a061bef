import runpy
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
MODEL_FOLDERS = sorted(folder.name for folder in (HERE / "models").iterdir() if folder.is_dir())
EXTRAS = {
    "torch": ["torch>=2.13,<3", "transformers>=5.19,<6"],
    "langchain": ["langchain-text-splitters>=1,<2"],
    "spacy": ["spacy>=3.8,<4"],
    "parquet": ["pyarrow>=16"],
    "nltk": ["nltk>=3.9.1,<4"],
    "papers": ["langchain-text-splitters>=1,<2", "nltk>=3.9.1,<4", "semchunk>=4,<5"],
    "test": [
        *("build", "conllu", "hypothesis", "pytest", "pytest-xdist", "rst2dep", "scipy", "selenium", "udtools"),
        *("nltk", "statsmodels"),
        *("dask[distributed]", "fastapi", "httpx", "psutil"),
        *("import-linter", "mypy", "ruff"),
        *("types-docutils", "types-lxml", "types-openpyxl", "types-PyYAML", "types-regex", "types-tqdm"),
    ],
}

setup(
    name="rsttools",
    version=runpy.run_path(str(HERE / "rsttools" / "version.py"))["__version__"],
    description="Unix filters for discourse analysis in Rhetorical Structure Theory",
    long_description=(HERE / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="MIT for the code. The bundled models have terms of their own, some non-commercial: see their READMEs.",
    python_requires=">=3.11",
    packages=[
        *find_packages(include=["rsttools*"]),
        "rsttools.models",
        *(f"rsttools.models.{n}" for n in MODEL_FOLDERS),
    ],
    package_dir={"rsttools.models": "models"},
    package_data={
        "rsttools": ["py.typed"],
        "rsttools.editor": ["page/*"],
        "rsttools.render.pages": ["*.css", "*.js"],
        **{f"rsttools.models.{name}": ["*"] for name in MODEL_FOLDERS},
    },
    install_requires=[
        "click>=8.4.2,<9",
        "docutils>=0.23,<1",
        "huggingface_hub>=2.2,<3",
        "lxml>=5,<7",
        "markdown-it-py>=3,<5",
        "matplotlib>=3.9,<4",
        "mdit-py-plugins>=0.4.2,<1",
        "numpy>=2,<3",
        "onnx>=1.17,<2",
        "onnxruntime>=1.22,<2",
        "openpyxl>=3.1.5,<4",
        "py3langid>=0.4,<1",
        "pypdfium2>=5,<6",
        "PyYAML>=6,<7",
        "regex>=2025.10.22",
        "safetensors>=0.8,<1",
        "starlette>=1,<2",
        "tokenizers>=0.23.3,<1",
        "tqdm>=4.66,<5",
        "turbohtml>=1.16.5,<2",
        "ufal.udpipe>=1.3.1.1,<2",
        "uvicorn>=0.35,<1",
        "wcwidth>=0.2.13,<1",
        "xxhash>=3.4.1,<5",
    ],
    extras_require={**EXTRAS, "all": sorted(set().union(*EXTRAS.values()))},
    entry_points={
        "console_scripts": [
            f"{script.name} = rsttools.cli.{script.name.removeprefix('rst-')}:main"
            for script in sorted(HERE.glob("bin/rst-*"))
        ],
        "spacy_factories": ["rsttools = rsttools.integrations.spacy:make_component"],
    },
)
