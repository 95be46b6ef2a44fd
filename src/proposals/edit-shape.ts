import { code } from '../report/text.js';
import { applyEdits, shift, type Edit } from '../syntax/edits.js';
import { lineStart } from '../syntax/lines.js';
import { surplus, unique } from '../system/lists.js';

/** What an edit does to the code's operators and keywords. Names and values differ from site to site. */
export interface EditShape {
  added: string[];
  removed: string[];
  /** It writes a name that was not there, so operators and keywords do not tell what it does. */
  addsName: boolean;
}

const MAX_NAMED = 3;
const WORDS: Record<string, string> = { '{ }': 'braces', '/* */': 'a comment', '`…`': 'a template' };
/** These stand in too many kinds of code to tell a reader anything. */
const VAGUE = /^[=:<>[]$/;
const TOKEN =
  /\/\*[^]*?\*\/|\/\/.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$]+|\$\{|\?\.|=>|\.\.\.|[=!]==?|(?:&&|\|\||\?\?)=?|[-+]{2}|\S/g;
const KEYWORD =
  /^(async|await|void|return|throw|new|typeof|delete|const|let|var|function|if|else|for|of|in|as|type|interface|readonly|unknown|never|null|undefined|true|false|Boolean|Number|String)$/;

function marksIn(text: string): string[] {
  return (text.match(TOKEN) ?? []).flatMap((token) => {
    if (/^\/[/*]/.test(token)) return '/* */';
    if (token === '`') return '`…`';
    if (token === '{') return '{ }';
    return KEYWORD.test(token) || !/^[\w$"'(),;.}\]]/.test(token) || token === '...' ? token : [];
  });
}

function namesIn(text: string): string[] {
  return (text.match(TOKEN) ?? []).filter((token) => /^[\w$]/.test(token) && !KEYWORD.test(token));
}

export function shapeOfEdits(text: string, edits: Edit[]): EditShape {
  // An edit may begin or end in the middle of a token.
  const start = lineStart(text, Math.min(...edits.map((edit) => edit.start)));
  const last = Math.max(...edits.map((edit) => edit.end));
  const old = text.slice(start, last) + /.*/.exec(text.slice(last))![0];
  const now = applyEdits(
    old,
    edits.map((edit) => shift(edit, -start)),
  );
  const [was, is] = [marksIn(old), marksIn(now)];
  const added = unique(surplus(is, was)).sort();
  const removed = unique(surplus(was, is)).sort();
  // Text within a template is no code.
  if (added.includes('`…`')) return { added: ['`…`'], removed, addsName: false };
  return { added, removed, addsName: namesIn(now).some((name) => !namesIn(old).includes(name)) };
}

/** Edits that write the same thing are one edit, whatever they take away for it. */
export function keyOfShape({ added, removed }: EditShape): string[] {
  return added.length > 0 ? added : ['without', ...removed];
}

/** Says only what holds for all of the edits. Returns `undefined` where their shape says too little. */
export function titleOfShapes(shapes: EditShape[]): string | undefined {
  const { added, removed } = shapes[0]!;
  if (shapes.some((shape) => shape.addsName || shape.added.join() !== added.join())) return undefined;
  const always = removed.filter((mark) => shapes.every((shape) => shape.removed.includes(mark)));
  const named = (marks: string[]): string =>
    marks.length > MAX_NAMED || marks.some((mark) => VAGUE.test(mark))
      ? ''
      : marks.map((mark) => WORDS[mark] ?? code(mark)).join(' and ');
  if (added.length === 0) return named(always) ? `Remove ${named(always)}` : undefined;
  return named(added) ? `Write ${named(added)}${named(always) && ` in place of ${named(always)}`}` : undefined;
}
