"""What `make docs` adds to MkDocs."""

import re
from pathlib import Path

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
PUBLISHED = (
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
    "CITATION.cff",
    "docs/**/*.md",
    "docs/images/*",
    "docs/site.css",
    "examples/*.*",
    "seeds/*",
)
DOCTEST = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Lay the site out like the repository, so that one relative link works in both."""
    from_theme = [file for file in files if file.src_dir != config.docs_dir]
    ours = [
        File(str(path.relative_to(ROOT)), str(ROOT), config.site_dir, config.use_directory_urls)
        for pattern in PUBLISHED
        for path in sorted(ROOT.glob(pattern))
    ]
    return Files([*from_theme, *ours])


def on_page_markdown(markdown: str, **_: object) -> str:
    """The mark on a block that needs an optional library is for the tests, and is no language."""
    return markdown.replace("```python integration", "```python")


class FenceDoctests(griffe.Extension):
    """Show a docstring's examples as code. Markdown would take `>>>` for a quotation."""

    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            obj.docstring.value = DOCTEST.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)
