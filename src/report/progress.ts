import type { Progress } from '../result/night.js';
import { mask } from '../system/secrets.js';
import { oneLine } from './text.js';

const LOG_EVERY_MS = 15_000;

/** On a terminal, one line that keeps changing. In a log, a line when a step starts and now and then while it lasts. */
export function progressOn(stream: NodeJS.WriteStream): { progress: Progress; clear(): void } {
  let last = { step: '', at: 0 };
  const clear = (): void => void (stream.isTTY && stream.write('\r\x1b[2K'));
  const progress: Progress = (step, text) => {
    const line = `${step.padEnd(8)} ${mask(oneLine(text))}`;
    if (stream.isTTY) {
      clear();
      stream.write(line.slice(0, (stream.columns || 80) - 1));
    } else if (step !== last.step || Date.now() - last.at > LOG_EVERY_MS) {
      last = { step, at: Date.now() };
      stream.write(`… ${line}\n`);
    }
  };
  return { progress, clear };
}
