"""A generated script as lines: one statement a line, nested by indentation, no name used twice."""

import re
from dataclasses import dataclass

ENTRY_POINT = "@__transform_main"
HANDLE = re.compile(r"%\w+")
SYMBOL = re.compile(r"@\w+")
PROLOGUE = (
    "!op = !transform.any_op",
    "!value = !transform.any_value",
    "!param = !transform.param<i64>",
    "module attributes {transform.with_named_sequence} {",
)


def indentation(text: str) -> int:
    return len(text) - len(text.lstrip())


def indent(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


@dataclass(frozen=True)
class Script:
    """Line numbers are those of `text()`, counted from 1 as in diagnostics."""

    # The named sequences, each above its callers.
    sequences: tuple[str, ...]
    payload: str

    def text(self) -> str:
        return "\n".join([*PROLOGUE, *indent(list(self.sequences)), "}", self.payload])

    def lines(self) -> range:
        return range(len(PROLOGUE) + 1, len(PROLOGUE) + 1 + len(self.sequences))

    def at(self, line: int) -> str:
        return self.sequences[self.lines().index(line)]

    def is_statement(self, line: int) -> bool:
        """Whether the interpreter executes the line: an op in a sequence, or a terminator."""
        text = self.at(line)
        return indentation(text) > 0 and not text.lstrip().startswith(("}", "^"))

    def is_yield(self, line: int) -> bool:
        return self.at(line).lstrip().startswith("transform.yield")

    def has_regions(self) -> bool:
        return any(text.lstrip().startswith("^") for text in self.sequences)

    def ancestors(self, line: int) -> list[int]:
        """The lines of the ops around this one, innermost first; the last is a named sequence."""
        found = [line]
        for above in range(line - 1, self.lines().start - 1, -1):
            text = self.at(above)
            is_outside = indentation(text) < indentation(self.at(found[-1]))
            if is_outside and not text.lstrip().startswith(("}", "^")):
                found.append(above)
        return found[1:]

    def is_in_entry_point(self, line: int) -> bool:
        return any(ENTRY_POINT in self.at(above) for above in self.ancestors(line))

    def extent(self, line: int) -> range:
        """The lines of an op with its regions."""
        depth = indentation(self.at(line))
        end = line + 1
        while end in self.lines() and (
            indentation(self.at(end)) > depth or self.at(end).startswith(("}", "^"), depth)
        ):
            end += 1
        return range(line, end)

    def with_prefixes(self, prefixes: dict[int, str]) -> "Script":
        """Puts further ops before statements, on the same lines so that line numbers stay."""
        changed = list(self.sequences)
        for line, prefix in prefixes.items():
            text = self.at(line)
            depth = indentation(text)
            changed[self.lines().index(line)] = f"{text[:depth]}{prefix} {text[depth:]}"
        return Script(tuple(changed), self.payload)

    def without(self, line: int) -> "Script":
        """Drops a statement and all that needs it. A `yield` takes its parent op with it."""
        dropped: set[int] = set()
        undefined: set[str] = set()
        pending: int | None = line
        while pending is not None:
            if self.is_yield(pending) or not self.is_statement(pending):
                pending = next(iter(self.ancestors(pending)), pending)
            dropped.update(self.extent(pending))
            undefined.update(self._names_defined_by(pending))
            users = (n for n in self.lines() if n not in dropped and undefined & self._names(n))
            pending = next(users, None)
        return self._keeping(set(self.lines()) - dropped).without_uncalled_sequences()

    def without_uncalled_sequences(self) -> "Script":
        called = {ENTRY_POINT}
        kept: set[int] = set()
        for line in reversed(self.lines()):
            if indentation(self.at(line)) == 0 and called & set(self._names_defined_by(line)):
                kept.update(self.extent(line))
                called.update(*map(self._names, self.extent(line)))
        return self._keeping(kept)

    def _keeping(self, lines: set[int]) -> "Script":
        return Script(tuple(self.at(line) for line in sorted(lines)), self.payload)

    def _names(self, line: int) -> set[str]:
        return {*HANDLE.findall(self.at(line)), *SYMBOL.findall(self.at(line))}

    def _names_defined_by(self, line: int) -> list[str]:
        text = self.at(line)
        if text.startswith("transform.named_sequence"):
            return SYMBOL.findall(text)
        return HANDLE.findall(text.partition("transform.")[0])
