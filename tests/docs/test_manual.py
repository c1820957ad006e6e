"""The manual's C++ is code that the build compiles, and its links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).parent.parent.parent
PAGES = [*TOP.glob("*.md"), *(TOP / "docs").glob("*.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def squeezed(code):
    return "".join(re.sub(r"//.*", "", code).split())


@each_page
def test_every_snippet_is_in_an_example(page):
    examples = [squeezed(path.read_text()) for path in (TOP / "apps/examples").rglob("*.[ch]pp")]
    for snippet in re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL):
        # An example may have more between a snippet's paragraphs.
        paragraphs = [squeezed(paragraph) for paragraph in snippet.split("\n\n")]
        assert any(all(part in example for part in paragraphs) for example in examples), snippet


@each_page
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r'(?:\]\(|src=")(?!https:)([^#)"]*)#?([^)"]*)', prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ \[?([^\]\n]*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.mark.parametrize(
    ("program", "page"), [("first_reduction", "README.md"), ("diagnostics", "docs/getting-started.md")]
)
def test_the_output_shown_is_the_programs(program, page):
    output = subprocess.check_output(
        [Path(os.environ["PROGRAMS"]).parent / "apps/examples" / program], text=True
    )
    assert f"```\n{output}```" in (TOP / page).read_text()
