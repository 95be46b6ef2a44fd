import path from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import picomatch from 'picomatch';
import { parse, quote } from 'shell-quote';
import { readIfThere } from '../system/files.js';

/** One program that a package's script runs. */
export interface ScriptCommand {
  /** Where it runs, from the repo's root. */
  folder: string;
  env: Record<string, string>;
  /** Without its folder and extension. */
  program: string;
  args: string[];
}

type Place = Pick<ScriptCommand, 'folder' | 'env'>;

const MAX_DEPTH = 6;
const ASSIGNMENT = /^([A-Za-z_]\w*)=([^]*)$/;
/** These run the command that follows their own options. */
const WRAPPERS = /^(cross-env|env|export|exec|time|npx|pnpx|bunx|node)$/;
const PACKAGE_TOOLS = /^(npm|pnpm|yarn|bun)$/;
const SCRIPT_RUNNERS = /^(run-s|run-p|npm-run-all2?)$/;
const OTHER_PACKAGES = /^(-w|-ws|--workspaces?|-r|--recursive|-F|--filter|--prefix|-C|--dir|--cwd)(=|$)/;

export function scriptsOf(root: string, folder: string): Record<string, string> {
  const manifest = parseJsonc(readIfThere(path.join(root, folder, 'package.json')) ?? '') as
    { scripts?: object } | undefined;
  return Object.fromEntries(Object.entries(manifest?.scripts ?? {}).filter(([, text]) => typeof text === 'string'));
}

/** The words of each command in a line of shell, and each bracket of a subshell. Variables stay as they are written. */
function splitCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  let isRedirected = false;
  try {
    for (const token of parse(line.replace(/\s\d(?=>)/g, ' '), (name) => `$${name}`)) {
      const word = typeof token === 'string' ? token : 'pattern' in token ? token.pattern : undefined;
      const isRedirection = typeof token === 'object' && 'op' in token && /[<>]/.test(token.op);
      const bracket = typeof token === 'object' && 'op' in token && /^[()]$/.test(token.op) ? [token.op] : [];
      if (word === undefined && !isRedirection) commands.push(bracket, []);
      else if (word !== undefined && !isRedirected) commands.at(-1)!.push(word);
      isRedirected = isRedirection;
    }
  } catch {
    // shell-quote does not know all that a shell does.
    return [['sh']];
  }
  return commands.filter((words) => words.length > 0);
}

/** Follows a script into the scripts that it calls. Nothing is run. */
export function commandsOfScript(root: string, home: string, name: string): ScriptCommand[] {
  function ofScript(script: string, args: string[], place: Place, depth: number): ScriptCommand[] {
    const scripts = scriptsOf(root, place.folder);
    return [scripts[`pre${script}`], `${scripts[script] ?? ''} ${quote(args)}`, scripts[`post${script}`]].flatMap(
      (line) => ofLine(line ?? '', place, depth + 1),
    );
  }

  function ofLine(text: string, start: Place, depth: number): ScriptCommand[] {
    let place = start;
    let previous = start.folder;
    const outer: Place[] = [];
    return text
      .replaceAll('\\\n', ' ')
      .split('\n')
      .flatMap(splitCommands)
      .flatMap((words) => {
        const [name, target = '.'] = words;
        if (name === '(') outer.push(place);
        else if (name === ')') place = outer.pop() ?? place;
        else if (name === 'cd' || name === 'pushd' || name === 'popd') {
          const folder = target === '-' || name === 'popd' ? previous : path.posix.join(place.folder, target);
          [previous, place] = [place.folder, { ...place, folder }];
        } else if (name === 'export') place = { ...place, env: { ...place.env, ...assignments(words) } };
        else return ofWords(words, place, depth);
        return [];
      });
  }

  function ofNames(patterns: string[], place: Place, depth: number): ScriptCommand[] {
    const names = Object.keys(scriptsOf(root, place.folder));
    return patterns.flatMap((given) => {
      const [pattern = '', ...args] = splitCommands(given)[0] ?? [];
      const matching = names.filter((script) => pattern && picomatch.isMatch(script, pattern));
      return matching.flatMap((script) =>
        ofScript(
          script,
          args.filter((arg) => arg !== '--'),
          place,
          depth,
        ),
      );
    });
  }

  function ofWords([first, ...args]: string[], place: Place, depth: number): ScriptCommand[] {
    if (first === undefined) return [];
    if (ASSIGNMENT.test(first))
      return ofWords(args, { ...place, env: { ...place.env, ...assignments([first]) } }, depth);
    const program = path.posix.basename(first).replace(/\.[cm]?js$/, '');
    const itself = [{ ...place, program, args }];
    const afterOptions = (words: string[]): string[] => words.slice(words.findIndex((word) => !word.startsWith('-')));
    const operands = args.filter((arg) => !arg.startsWith('-'));
    if (depth > MAX_DEPTH || place.folder.startsWith('..')) return [{ ...place, program: 'sh', args: [] }];
    if (WRAPPERS.test(program)) return ofWords(afterOptions(args), place, depth);
    if (SCRIPT_RUNNERS.test(program)) return ofNames(operands, place, depth);
    if (program === 'concurrently')
      return operands.flatMap((line) =>
        /^(npm|pnpm|yarn):/.test(line)
          ? ofNames([line.replace(/^\w+:/, '')], place, depth)
          : ofLine(line, place, depth + 1),
      );
    const shellFile = [first, /^(ba)?sh$/.test(program) && operands[0]].find((file) => file && file.endsWith('.sh'));
    const shellText = shellFile && !/^\/|\.\./.test(shellFile) && readIfThere(path.join(root, place.folder, shellFile));
    if (shellText) return ofLine(shellText, place, depth + 1);
    if (!PACKAGE_TOOLS.test(program)) return itself;

    const words = afterOptions(args);
    const [target = '', ...rest] = /^(run|run-script|exec)$/.test(words[0] ?? '')
      ? afterOptions(words.slice(1))
      : words;
    // npm keeps for itself the options that come before `--`.
    const dashes = rest.includes('--') ? rest.indexOf('--') : rest.length;
    const own = [...args.slice(0, args.length - rest.length), ...(program === 'npm' ? rest.slice(0, dashes) : [])];
    if (own.some((arg) => OTHER_PACKAGES.test(arg))) return itself;
    const passed = rest.filter(
      (arg, index) => index !== dashes && (program !== 'npm' || index > dashes || !arg.startsWith('-')),
    );
    return words[0] !== 'exec' && target in scriptsOf(root, place.folder)
      ? ofScript(target, passed, place, depth)
      : ofWords([target, ...passed], place, depth + 1);
  }

  return ofScript(name, [], { folder: home, env: {} }, 0);
}

function assignments(words: string[]): Record<string, string> {
  return Object.fromEntries(
    words.flatMap((word) => (ASSIGNMENT.test(word) ? [ASSIGNMENT.exec(word)!.slice(1)] : [])),
  ) as Record<string, string>;
}
