import type { Progress } from '../result/night.js';
import { mask } from '../system/secrets.js';
import { oneLine } from './text.js';

const LOG_EVERY_MS = 15_000;
/** A step that says nothing for longer, such as an install or the repo's tests, shows how long it has taken. */
const QUIET_MS = 3000;
const LOG_QUIET_EVERY_MS = 60_000;

/** On a terminal, one line that keeps changing. In a log, a line when a step starts and now and then while it lasts. */
export function progressOn(stream: NodeJS.WriteStream): { progress: Progress; clear(): void } {
  let logged = { step: '', at: 0 };
  let timer: NodeJS.Timeout | undefined;
  const clear = (): void => {
    clearInterval(timer);
    if (stream.isTTY) stream.write('\r\x1b[2K');
  };
  const progress: Progress = (step, text) => {
    const line = `${step.padEnd(8)} ${mask(oneLine(text))}`;
    const began = Date.now();
    const show = (logEveryMs: number): void => {
      const quiet = Date.now() - began;
      const time = quiet >= QUIET_MS ? ` (${Math.round(quiet / 1000)} s)` : '';
      if (stream.isTTY) {
        stream.write(`\r\x1b[2K${line.slice(0, (stream.columns || 80) - 1 - time.length)}${time}`);
      } else if (step !== logged.step || Date.now() - logged.at > logEveryMs) {
        logged = { step, at: Date.now() };
        stream.write(`… ${line}${time}\n`);
      }
    };
    clearInterval(timer);
    show(LOG_EVERY_MS);
    timer = setInterval(show, 1000, LOG_QUIET_EVERY_MS).unref();
  };
  return { progress, clear };
}
