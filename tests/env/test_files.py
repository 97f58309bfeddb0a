import tomllib

import pytest

from sevens_env import SevensError
from sevens_env.files import parse_toml

DOTTED = ".".join(["a"] * 20_000)
TRIPLE = "'" * 3
HONEST = f"""# {DOTTED} isn't a key
name = "Zoë \\" {DOTTED}"
digits = '{"9" * 5000}'
text = {TRIPLE}it''s
{DOTTED} = 1{TRIPLE}'
floats = [{"0.25, " * 1000}]
[a."b.c".d]
e.f = {{g.h = 18446744073709551615}}"""


@pytest.mark.parametrize(
    "saved", [HONEST, "\ufeff" + HONEST, HONEST.replace("\n", "\r\n")], ids=["plain", "BOM", "CRLF"]
)
def test_an_honest_file_reads_as_editors_save_it(saved):
    assert parse_toml(saved.encode(), "my.toml") == tomllib.loads(HONEST)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["name = 'Zoë'", "name = 'Zoe' # é"])
def test_another_encoding_is_named_as_the_cause(encoding, text):
    with pytest.raises(SevensError, match=r"my\.toml is not UTF-8.*UTF-16"):
        parse_toml(text.encode(encoding), "my.toml")


REFUSED = {
    "key": (f"{DOTTED} = 1", "dotted key"),
    "key without a value": (DOTTED, "dotted key"),
    "header": (f"[{DOTTED}]", "dotted key"),
    "array header": (f"[[{DOTTED}]]", "dotted key"),
    "inline table": (f"x = {{{DOTTED} = 1}}", "dotted key"),
    "quoted parts": ('\'#\' . "\\""\t. ' * 10_000 + "a = 1", "dotted key"),
    "after quotes": (f'x = """a"b""c\\"""""\ny = {TRIPLE}"{TRIPLE}\n{DOTTED} = 1', "dotted key"),
    "many keys": ("".join(f"{n}{'.1' * 15} = 1\n" for n in range(7000)), "dots in its keys"),
    "lists": ("x = " + "[" * 50_000, "nested too deeply"),
    "tables": ("x = " + "{a = " * 50_000, "nested too deeply"),
    "decimal": ("x = " + "9_" * 50_000 + "9", "255 characters"),
    "hexadecimal": ("x = 0x" + "f" * 50_000, "255 characters"),
    "unclosed string": ('x = "' + '\\"' * 50_000, "not TOML"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_would_exhaust_the_parser_is_refused(kind):
    text, message = REFUSED[kind]
    with pytest.raises(SevensError, match=f"my.toml .*{message}"):
        parse_toml(text.encode(), "my.toml")
