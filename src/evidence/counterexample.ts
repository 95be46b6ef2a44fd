import type { Comparison } from './protocol.js';
import type { Run } from './run.js';
import { showPrimitive } from './trace.js';

const MAX_CONDITIONS = 4;

function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** An input as far as the code looked into it. */
function show(run: Run, path: string, depth = 0): string {
  const value = run.values.get(path);
  if (Object(value) !== value) return showPrimitive(value);
  if (typeof value === 'function') return 'a function';
  if (depth > 1) return '…';
  const keys = [...run.values.keys()].filter(
    (key) => key.startsWith(path) && /^(\.\w+(?:(?<=valueOf)\(\))?|\[\d+\])$/.test(key.slice(path.length)),
  );
  if (Array.isArray(value)) return `[${keys.map((key) => show(run, key, depth + 1)).join(', ')}]`;
  return `{${keys.map((key) => `${key.slice(path.length + 1)}: ${show(run, key, depth + 1)}`).join(', ')}}`;
}

/** Such as `label(undefined): "none" before, "undefined" after`. */
export function describeDifference(
  { name, parameterNames }: Pick<Comparison, 'name' | 'parameterNames'>,
  before: Run,
  after: Run,
): string {
  // A different result or call tells more than the reads that led to it.
  const effectsOf = ({ events }: Run): string[] => events.filter((event) => !event.startsWith('reads '));
  const eventsOf = String(effectsOf(before)) === String(effectsOf(after)) ? ({ events }: Run) => events : effectsOf;
  const [was, is] = [eventsOf(before), eventsOf(after)];
  const index = [...was, undefined].findIndex((event, position) => event !== is[position]);
  const outcome = (run: Run): string => {
    const event = (run === before ? was : is)[index] ?? (run.endless ? 'never ends' : 'nothing more');
    return clip(event.replace(/^returns /, ''), 90);
  };
  const conditions = [...before.values]
    .filter(
      ([path, value]) =>
        Object(value) !== value &&
        !/^arguments\[\d+\](\.valueOf\(\)|\.\w+|\[\d+\])*$/.test(path) &&
        !(path.endsWith(' throws') && !value),
    )
    .slice(0, MAX_CONDITIONS)
    .map(([path, value]) =>
      path.endsWith(' throws') ? path : `${path.replace(/^outer /, '')} = ${showPrimitive(value)}`,
    );
  const args = clip(before.args.map((_, position) => show(before, `arguments[${position}]`)).join(', '), 90);
  const where = conditions.length > 0 ? ` with ${clip(conditions.join(', '), 90)}` : '';
  // A destructured parameter has no name, and its keys are the variables.
  const named = (_: string, position: string, dot = ''): string => {
    const own = parameterNames[Number(position)];
    return own ? own + dot : own === '' && dot ? '' : `argument ${Number(position) + 1}${dot}`;
  };
  const text = `${name}(${args})${where}: ${outcome(before)} before, ${outcome(after)} after`;
  return text
    .replace(/\barguments\[(\d+)\](\.)?/g, named)
    .replaceAll('__private_', '#')
    .replace(/\b__(super|import)\b/g, '$1')
    .replace(/\b__meta\b/g, 'import.meta');
}
