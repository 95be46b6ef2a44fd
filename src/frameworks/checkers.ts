import path from 'node:path';

/** A framework's own type checker, which reads the templates that TypeScript does not. */
export interface Checker {
  /** Finds it in the text of a script. */
  inScript: RegExp;
  /** Where the repo has this package and no script for it, `commands` run it. They are given the folder's files. */
  package: string;
  commands(files: string[]): { command: string; folder: string }[];
  /** What it prints once it has checked everything, also when it found errors. Without it, only a green run counts. */
  lastLine?: RegExp;
}

export type CheckerName = 'svelte-check' | 'astro check' | 'ngc';

export const CHECKERS: Record<CheckerName, Checker> = {
  'svelte-check': {
    inScript: /(^|[\s/])svelte-check(\s|$)/,
    package: 'svelte-check',
    commands: () => [{ command: 'svelte-check', folder: '.' }],
    lastLine: /svelte-check found \d+|\d COMPLETED \d+ FILES/,
  },
  'astro check': {
    inScript: /(^|[\s/])astro[ -]check(\s|$)/,
    package: '@astrojs/check',
    commands: () => [{ command: 'astro check', folder: '.' }],
    lastLine: /^Result \(\d+ files?\)/m,
  },
  // It checks no template while any other error stands.
  ngc: {
    inScript: /(^|[\s/])ngc(\s|$)/,
    package: '@angular/compiler-cli',
    commands: (files) =>
      files
        .filter((file) => /^([\w@.-]+\/)*tsconfig\.(app|lib)\.json$/.test(file))
        .map((file) => ({ command: `ngc -p ./${file} --noEmit`, folder: path.posix.dirname(file) })),
  },
};

export const CHECKER_NAMES = Object.keys(CHECKERS) as CheckerName[];

/** One of the repo's checks that runs a framework's checker on the files in a folder. */
export interface TemplateCheck {
  checker: CheckerName;
  folder: string;
  command: string;
}

export function checkerIn(script: string): CheckerName | undefined {
  return CHECKER_NAMES.find((name) => CHECKERS[name].inScript.test(script));
}
