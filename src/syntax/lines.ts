/** Turns ESLint's lines and columns, which start at 1, into offsets. */
export function offsetFinder(text: string): (line: number, column: number) => number {
  const starts = [
    0,
    ...Array.from(text.matchAll(/\r\n|[\r\n\u2028\u2029]/g), (match) => match.index + match[0].length),
  ];
  return (line, column) =>
    Math.min((starts[Math.max(line, 1) - 1] ?? text.length) + Math.max(column, 1) - 1, text.length);
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function lineAround(text: string, offset: number): string {
  const end = text.indexOf('\n', offset);
  return text.slice(lineStart(text, offset), end < 0 ? undefined : end);
}

export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(lineAround(text, offset))?.[0] ?? '';
}

export function startsLine(text: string, offset: number): boolean {
  return /^[ \t]*$/.test(text.slice(lineStart(text, offset), offset));
}

export function lineNumberAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
