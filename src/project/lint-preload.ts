// Node loads this first in every process of a lint check. It keeps the tools from writing, wherever in the repo's
// scripts they are started, and is ESLint's formatter.
import { existsSync, realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { ESLint } from 'eslint';

const ESLINT_WRITES = /^--(fix|fix-dry-run|cache|prune-suppressions|suppress-all)(=true)?$/;
const ESLINT_WITH_VALUE = /^(--fix-type|--suppress-rule|--format|-f)(=|$)/;
const PRETTIER_WRITES = /^(--write|-w|--cache|--list-different|-l|--check|-c)$/;

const [, script = '', ...args] = process.argv;
const program = existsSync(script) ? realpathSync(script) : '';
let errorsListed: number | undefined;

/** lint-check.ts reads these lines. */
function tell(count: number, what: string): void {
  process.stderr.write(`lint found ${count} × ${what}\n`);
}

/** A tool that has listed its errors exits 0, so that the steps after it run too. */
function onExit(handle: (code: number) => boolean): void {
  process.on('exit', (code) => {
    if (handle(Number(process.exitCode ?? code))) process.exitCode = 0;
  });
}

function format(results: ESLint.LintResult[], { maxWarningsExceeded }: { maxWarningsExceeded?: unknown } = {}): string {
  const counts = new Map<string, number>();
  for (const { filePath, messages } of results)
    for (const { ruleId, severity } of messages) {
      const what = `${filePath}: ${ruleId ?? 'a syntax error or an unused directive'}`;
      if (severity === 2 || maxWarningsExceeded) counts.set(what, (counts.get(what) ?? 0) + 1);
    }
  for (const [what, count] of counts) tell(count, what);
  errorsListed = counts.size;
  // The script may hand the report on to another program.
  return /(^| )(-f|--format)[ =]json( |$)/.test(args.join(' ')) ? JSON.stringify(results) : '';
}

function useArguments(given: string[]): void {
  process.argv.splice(2, Infinity, ...given);
}

if (program.endsWith('/eslint/bin/eslint.js')) {
  const isValue = (index: number): boolean =>
    ESLINT_WITH_VALUE.test(args[index - 1] ?? '') && !args[index - 1]!.includes('=');
  const kept = args.filter((arg, index) => !ESLINT_WRITES.test(arg) && !ESLINT_WITH_VALUE.test(arg) && !isValue(index));
  useArguments(['--format', fileURLToPath(import.meta.url), ...kept]);
  onExit((code) => {
    if (errorsListed === undefined) return false;
    if (code === 2) tell(1, `${process.cwd()}/: ESLint exits 2, as it does for unused suppressions`);
    else tell(Number(code !== 0 && errorsListed === 0), `${process.cwd()}/: too many warnings`);
    return true;
  });
} else if (/\/prettier\/bin[/-]prettier\.c?js$/.test(program) && args.some((arg) => PRETTIER_WRITES.test(arg))) {
  useArguments(['--check', ...args.filter((arg) => !PRETTIER_WRITES.test(arg))]);
  onExit((code) => code === 1);
} else if (program.includes('/node_modules/')) {
  useArguments(
    args.filter((arg) => !/^--(fix(-suggestions|-dangerously)?|write|prune-suppressions|suppress-all)$/.test(arg)),
  );
  // This one fixes unless it is told not to.
  if (program.endsWith('/vue-cli-service.js') && args[0] === 'lint') process.argv.push('--no-fix');
}

// ESLint 8 loads a formatter with `require`.
export { format as default, format as 'module.exports' };
