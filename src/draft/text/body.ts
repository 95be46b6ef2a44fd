import { shortHash } from '../../system/hash.js';
import { withoutBox } from './boxes.js';
import { MARKER_LINE, readMarker, writeMarker, type Marker } from '../records/marker.js';

export const MAX_BODY_LENGTH = 65_536;
const START = '<!-- nightmend:start -->';

function lineHash(line: string): string {
  return shortHash(line.trim().replace(/^[-*] \[[ xX]\]/, '- [x]'), 6);
}

/** What people added: above our text, and within or below it. */
function peoplesText(body: string): { above: string; below: string } {
  const text = body.replaceAll('\r\n', '\n');
  const end = MARKER_LINE.exec(text);
  const start = text.indexOf(START);
  const inside = text.slice(start < 0 ? 0 : start + START.length, end?.index).split('\n');
  const ours = new Set(readMarker(text)?.lines);
  // Without the marker, a box is the only line that is surely ours.
  const isOurs = (line: string): boolean => (ours.size > 0 ? ours.has(lineHash(line)) : withoutBox(line) !== line);
  const added = inside
    .map((line) => (line.trim() && isOurs(line) ? '\0' : withoutBox(line)))
    .join('\n')
    .split('\0');
  const after = end ? text.slice(end.index + end[0].length) : '';
  const tidy = (parts: string[]): string =>
    parts
      .filter((part) => part.trim())
      .map((part) => part.replace(/^\n+|\s+$/g, ''))
      .join('\n\n');
  return { above: tidy([text.slice(0, Math.max(start, 0))]), below: tidy([...added, after]) };
}

/** Our text and marker, in a body that keeps all that people wrote. `describe` is told how many bytes it may use. */
export function composeBody(old: string, marker: Omit<Marker, 'lines'>, describe: (room: number) => string): string {
  const { above, below } = peoplesText(old);
  const assemble = (text: string): string => {
    const lines = [
      ...new Set(
        text
          .split('\n')
          .filter((line) => line.trim())
          .map(lineHash),
      ),
    ];
    return [above, START, text, writeMarker({ ...marker, lines }), below].filter(Boolean).join('\n\n');
  };
  // The line hashes take up to a twentieth of what the lines do.
  return assemble(describe(Math.floor((MAX_BODY_LENGTH - Buffer.byteLength(assemble(''))) * 0.9)));
}

/** A body with one more line of ours, at the top of our text. */
export function withFirstLine(body: string, line: string): string {
  const marker = readMarker(body);
  if (!marker || body.includes(line)) return body;
  const lines = [...marker.lines, lineHash(line)];
  return body.replace(START, () => `${START}\n\n${line}`).replace(MARKER_LINE, () => writeMarker({ ...marker, lines }));
}
