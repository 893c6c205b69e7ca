import type { Handle } from "./protocol";

/** Whether a transform op or type appears outside comments. */
export function holdsScript(text: string): boolean {
  return /^(?:[^/\n]|\/(?!\/))*?(?<![\w.-])transform\.[a-z]/m.test(text);
}

/** The `%name` or `%name#1` that `character` is on or just behind. */
export function valueNameAt(line: string, character: number): string | undefined {
  for (const match of line.matchAll(/\/\/.*|"(?:[^"\\]|\\.)*"|%[\w$.-]+(?:#\d+)?/g)) {
    const inside = match.index <= character && character <= match.index + match[0].length;
    if (inside && match[0].startsWith("%")) return match[0];
  }
  return undefined;
}

/** `%loops` names `%loops#0` and `%loops#1`. */
export function handlesNamed(handles: readonly Handle[], name: string): Handle[] {
  return handles.filter((handle) => handle.name === name || handle.name.startsWith(`${name}#`));
}
