import { setImmediate as breathe } from 'node:timers/promises';
import { z } from 'zod';
import { violationsIn, type Violation } from '../../judge/policy.js';
import { count } from '../../report/text.js';
import { isInside } from '../../system/files.js';
import { answer, defineTool, isRefusal } from '../tool.js';

const MAX_SHOWN = 50;

export const checkPolicyTool = defineTool({
  name: 'check_policy',
  description: 'Look for secrets, banned patterns and disallowed licences in files or folders.',
  effect: 'reads',
  input: z.object({ paths: z.array(z.string()).min(1).max(200).describe("Files or folders, from the repo's root") }),
  async run({ paths }, { files, workspace: { root, settings }, signal, progress }) {
    const all = await files.list();
    const chosen = new Set<string>();
    for (const given of paths) {
      const folder = files.locate(given);
      const inside = all.filter((file) => folder === '' || isInside(folder, file));
      const single = inside.length === 0 ? await files.resolve(given) : undefined;
      if (isRefusal(single)) return single;
      for (const file of inside) chosen.add(file);
    }
    const violations: Omit<Violation, 'key'>[] = [];
    const unread: string[] = [];
    for (const file of chosen) {
      progress(file);
      await breathe(undefined, { signal });
      const text = files.text(file, false);
      if (isRefusal(text)) unread.push(file);
      else
        violations.push(
          ...(await violationsIn(root, file, text, settings.policy)).map(({ kind, line, what }) => ({
            kind,
            file,
            line,
            what,
          })),
        );
    }
    const shown = violations.slice(0, MAX_SHOWN);
    const lines = [
      `${count(violations.length, 'violation')} in ${count(chosen.size - unread.length, 'file')}.`,
      ...(unread.length > 0 ? [`Not read, being binary, large or links: ${unread.slice(0, 10).join(', ')}`] : []),
      ...shown.map(({ file, line, kind, what }) => `${file}:${line} ${kind}: ${what}`),
    ];
    const next =
      violations.length > shown.length
        ? 'Call check_policy with fewer paths for the rest.'
        : violations.length > 0
          ? 'Have a person remove each of these.'
          : 'Carry on; these files meet the policy.';
    return answer(lines.join('\n'), next, { violations: shown, total: violations.length });
  },
});
