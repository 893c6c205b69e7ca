/** A replacement of `text.slice(start, end)`. */
export interface TextChange {
  start: number;
  end: number;
  text: string;
}

const COMMENT = /^(?:[^"/\n]|\/(?!\/)|"(?:[^"\\\n]|\\.)*")*\/\/+[ \t]*transform-lsp:(.*)$/gm;
/** A pair, or the remark that a second `//` starts. */
const SETTING = /([\w-]+)\s*=\s*(?:"[^"]*"|'[^']*'|\S*)|\/\/.*/g;

function quote(value: string): string {
  if (!/\s|^["']/.test(value)) return value;
  return value.includes('"') ? `'${value}'` : `"${value}"`;
}

/** The changes that make the file's settings comments say `key=value`, and nothing else for `key`. */
export function writeSetting(text: string, key: string, value: string): TextChange[] {
  const setting = `${key}=${quote(value)}`;
  const changes: TextChange[] = [];
  let appendAt: number | undefined;
  for (const comment of text.matchAll(COMMENT)) {
    const body = comment[1] ?? "";
    const bodyStart = comment.index + comment[0].length - body.length;
    const settings = [...body.matchAll(SETTING)];
    for (const old of settings.filter((match) => match[1] === key)) {
      const start = bodyStart + old.index;
      changes.push({ start, end: start + old[0].length, text: setting });
    }
    // An `ignore=` comment belongs to its statement and may be deleted with it.
    if (!settings.some((match) => match[1] === "ignore")) {
      const remark = settings.find((match) => match[1] === undefined);
      appendAt ??= bodyStart + body.slice(0, remark?.index).trimEnd().length;
    }
  }
  if (changes.length > 0) return changes;
  if (appendAt !== undefined) return [{ start: appendAt, end: appendAt, text: ` ${setting}` }];
  return [{ start: 0, end: 0, text: `// transform-lsp: ${setting}\n` }];
}
