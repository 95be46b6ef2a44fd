import { existsSync } from 'node:fs';
import path from 'node:path';
import { isSweptType } from '../frameworks/file-types.js';
import type { Proposal } from '../result/proposal.js';
import type { LintSite } from '../sources/source.js';
import { groupBy, unique } from '../system/lists.js';
import { isTestFile } from '../system/test-files.js';
import { readSource } from '../workspace/read-source.js';
import { specifierFromRoot } from './imports.js';

const MAX_USES = 3;
const MAX_EXPORTS = 6;
const IMPORT = /^import (?:type )?([\w$\s,{}]+?) from ['"]([^'"\n]+)['"]/gm;

/** How the repo's own code uses names and modules, for a model that has never seen it. */
export class TeamCode {
  private read: Map<string, string> | undefined;

  constructor(private readonly site: Pick<LintSite, 'root' | 'tracked'>) {}

  /** The files that people edit. */
  private get texts(): Map<string, string> {
    const { root, tracked } = this.site;
    return (this.read ??= new Map(
      tracked
        .filter((file) => isSweptType(file) && existsSync(path.join(root, file)))
        .flatMap((file) => {
          const { whole = '', why } = readSource(root, file);
          return why ? [] : [[file, whole] as const];
        }),
    ));
  }

  has(sought: RegExp | string): boolean {
    return [...this.texts.values()].some((text) =>
      typeof sought === 'string' ? text.includes(sought) : sought.test(text),
    );
  }

  /** The statement by which most files import a name, or else one for the file that exports it. */
  importOf(name: string): string | undefined {
    const statements = [...this.texts].flatMap(([file, text]) =>
      [...text.matchAll(IMPORT)].flatMap(([, clause = '', from = '']) => {
        const [first = '', named = ''] = clause.split('{');
        const has = (list: string): boolean => list.split(/[,}]/).some((each) => each.trim() === name);
        return has(first) || has(named)
          ? `import ${has(first) ? name : `{ ${name} }`} from '${specifierFromRoot(file, from)}'`
          : [];
      }),
    );
    const [commonest] = [...groupBy(statements, String)].sort(([, a], [, b]) => b.length - a.length);
    const home = [...this.texts].find(([, text]) => exportLines(text).some(([exported]) => exported === name))?.[0];
    const extension = this.has(/from ['"]\.[^'"]*\.js['"]/) ? '.js' : '';
    return commonest?.[0] ?? (home && `import { ${name} } from './${home.replace(/\.\w+$/, extension)}'`);
  }

  /** The first lines of what a module exports, or of one name's declaration. */
  exportsOf(word: string): string[] {
    const ending = `/${word.replace(/^(@|~|\.+)\//, '').replace(/\.\w+$/, '')}`;
    const lines = [...this.texts].flatMap(([file, text]) => {
      const isModule = word.includes('/') && `/${file}`.replace(/(\/index)?\.\w+$/, '').endsWith(ending);
      return exportLines(text).filter(([name]) => isModule || name === word);
    });
    return lines.slice(0, MAX_EXPORTS).map(([, line]) => line);
  }

  /** A few short lines that call or render a name. */
  usesOf(name: string): string[] {
    const isUse = (line: string): boolean =>
      [`${name}(`, `${name}.`, `<${name} `, `<${name}>`].some(
        (use) => line.includes(use) && !/[\w$]/.test(line[line.indexOf(use) - 1] ?? ''),
      ) && !/^(import|export|\*|\/\/)/.test(line);
    const lines = [...this.texts].flatMap(([file, text]) =>
      text.includes(name) && !isTestFile(file)
        ? text
            .split('\n')
            .map((line) => line.trim())
            .filter(isUse)
        : [],
    );
    return unique(lines)
      .filter((line) => /[);>,]$/.test(line) && line.length < 140)
      .slice(0, MAX_USES);
  }

  /** The values that the code gives an attribute. */
  valuesOf(attribute: string): string[] {
    return [...this.texts.values()].flatMap((text) =>
      text
        .split(`${attribute}="`)
        .slice(1)
        .map((rest) => rest.slice(0, rest.indexOf('"'))),
    );
  }
}

function exportLines(text: string): [name: string, line: string][] {
  return [...text.matchAll(/^export (?:async )?(?:function|const|class) ([\w$]+).{0,160}/gm)].map(([line, name]) => [
    name!,
    line,
  ]);
}

const VOID_BEFORE_CALL = /(^|[{;]|=>)\s*void\s+[\w$.]+\(/m;

const COMMENT_IN_EMPTY_BLOCK = /(\)|=>|catch|else|finally)\s*\{\s*(\/\*(?:(?!\*\/)[^])*\*\/|\/\/.*)\s*\}/;

/** An edit that only quiets a rule is offered only where the repo's own code already has it. */
export function isWrittenByTeam({ example }: Pick<Proposal, 'example'>, team: TeamCode): boolean {
  const addsVoid = example.after.split('void').length > example.before.split('void').length;
  return team.has(addsVoid ? VOID_BEFORE_CALL : COMMENT_IN_EMPTY_BLOCK);
}
