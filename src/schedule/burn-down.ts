import { besideComments, COUNTED } from '../report/outlook.js';
import type { Entry } from './history.js';
import { showWallTime, wallTime } from './state.js';

const CHARTED_RUNS = 40;
const CHARTED_DAYS = 10;
const BAR_WIDTH = 30;
const LEVELS = '▁▂▃▄▅▆▇█';

type Point = NonNullable<Entry['debt']> & { day: string };

/** Only the runs that counted the same way as the last, since a night on few files is no fall in the debt. */
function pointsOf(entries: Entry[]): Point[] {
  const points = entries.flatMap(({ time, debt, fixed = 0, flagged, files }): Point[] => {
    if (flagged === undefined) return [];
    const counts = debt ?? { before: fixed + flagged, after: flagged, counted: 'swept-files' };
    const day = showWallTime(wallTime(new Date(time))).slice(0, 10);
    return files === 0 && counts.counted !== 'repo' && counts.before === 0 ? [] : [{ ...counts, day }];
  });
  return points.filter(({ counted }) => counted === points.at(-1)!.counted);
}

/** The findings that each run left as one line, and then a bar for each of some days from the first to the last. */
export function drawBurnDown(entries: Entry[]): string | undefined {
  const points = pointsOf(entries).slice(-CHARTED_RUNS);
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return undefined;
  const mostLeft = Math.max(...points.map(({ after }) => after), 1);
  const line = points.map(({ after }) => LEVELS[Math.round((after / mostLeft) * (LEVELS.length - 1))]).join('');
  const heading = `${first.after} ${line} ${last.after} findings left ${COUNTED[last.counted]}${besideComments(entries.findLast(({ debt }) => debt)?.debt?.comments)}`;

  const days = [...new Map(points.map((point) => [point.day, point])).values()];
  const rows = Math.min(days.length, CHARTED_DAYS);
  const shown = Array.from(
    { length: rows },
    (_, row) => days[Math.round((row * (days.length - 1)) / (rows - 1 || 1))]!,
  );
  const most = Math.max(...shown.map(({ before }) => before), 1);
  const cells = (findings: number): number => Math.ceil((findings / most) * BAR_WIDTH);
  const bars = shown.map(({ day, before, after }) => {
    const bar = '█'.repeat(cells(after)).padEnd(cells(before), '░').padEnd(BAR_WIDTH);
    const fixed = before > after ? `, ${before - after} fixed` : '';
    return `${day}  ${bar}  ${String(after).padStart(String(most).length)} left${fixed}`;
  });
  return [heading, ...bars].join('\n');
}
