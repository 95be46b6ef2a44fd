import { code } from '../../report/text.js';
import type { Finding } from '../../result/finding.js';
import type { Replacement } from '../../result/proposal.js';
import { lastName, smallestNodeAround } from '../../syntax/ast.js';
import type { Source } from '../../syntax/source.js';
import { unique } from '../../system/lists.js';
import type { Workspace } from '../../workspace/workspace.js';
import { importsOf, specifierFromRoot } from '../imports.js';
import type { FindingGroup } from './groups.js';
import type { KnownReplacement } from './offer.js';

const SUCCESSOR =
  /\b(?:use|prefer|(?:replaced?|superseded) (?:it )?(?:by|with)|in favou?r of|(?:renamed|moved) to|import (?:it |them |\S+ )?from)\s+(?:the\s+)?(\{@link(?:code|plain)?\s+|[`'"])?([\w$@#][\w$@#./:[\]-]*[\w$\]])/i;
/** Which of several successors fits is for a person to say. */
const OFFERS_ANOTHER = /^[}`'"()]*(,? or |, (\{@link|[`'"]|\w*[a-z][A-Z]))/;
/** Such as `trimStart`, `text-xs` or `Buffer.from`, and unlike a word of the sentence. */
const LOOKS_LIKE_CODE = /[a-z][A-Z]|[-_./\d]/;

/** The import of a successor from the module that the deprecated name comes from. */
function importBeside(source: Source, name: string, successor: string): string | undefined {
  const from = importsOf(source).find(({ specifiers }) => specifiers.some(({ local }) => local.name === name));
  return from && `import { ${successor.split('.')[0]} } from '${specifierFromRoot(source.file, from.source.value)}'`;
}

/** The piece of a string that a message is about: one that it quotes, or that holds a figure which it names. */
function pieceNamedBy(message: string, flagged: string, successor: string): string | undefined {
  const about = message.slice(0, message.indexOf(successor));
  const pieces = unique(flagged.match(/[^\s'"`{}=]+/g) ?? []);
  const figures = about.match(/\b\d+[a-z]+\b/g) ?? [];
  const named = pieces.filter(
    (piece) =>
      (LOOKS_LIKE_CODE.test(piece) || /['"`]/.test(about[about.indexOf(piece) - 1] ?? '')) && about.includes(piece),
  );
  const alike = pieces.filter(
    (piece) => piece.split('-')[0] === successor.split('-')[0] && figures.some((figure) => piece.includes(figure)),
  );
  const [only, other] = named.length > 0 ? named : alike;
  return other === undefined ? only : undefined;
}

function replacementIn(workspace: Workspace, finding: Finding): Replacement | undefined {
  const { ruleId: rule, message, file, start, end } = finding;
  const [phrase = '', mark, named] = SUCCESSOR.exec(message) ?? [];
  if (
    !named ||
    OFFERS_ANOTHER.test(message.slice(message.indexOf(phrase) + phrase.length)) ||
    !(mark ?? LOOKS_LIKE_CODE.test(named))
  )
    return undefined;
  const { source } = workspace.stateOf(file);
  const node = smallestNodeAround(source.program, finding);
  const successor = named.replace('#', '.');
  if (node.type === 'ImportDeclaration')
    return /[/@]/.test(successor) || mark ? { rule, text: node.source.value, rewrite: successor } : undefined;

  const isName = /^[\w$]+(\.[\w$]+)*$/.test(successor);
  if (node.type === 'Identifier' && isName) {
    const isMember = node.parent.type === 'MemberExpression' && node.parent.property === node;
    if (isMember) return { rule, text: node.name, rewrite: successor.split('.').at(-1)! };
    return { rule, text: node.name, rewrite: successor, import: importBeside(source, node.name, successor) };
  }
  const flagged = source.slice({ start, end });
  if (node.type === 'MemberExpression' && isName)
    return successor.includes('.')
      ? { rule, text: flagged, rewrite: successor }
      : { rule, text: lastName(node), rewrite: successor };
  const text = /^(Literal|Template|JSXAttribute)/.test(node.type) ? pieceNamedBy(message, flagged, named) : undefined;
  return text === undefined ? undefined : { rule, text, rewrite: named };
}

/** The replacements that the groups' messages name, as a deprecation does with "Use `trimStart` instead". */
export function fromMessages(workspace: Workspace, groups: FindingGroup[]): KnownReplacement[] {
  return groups.flatMap(({ findings, message }) => {
    const replacement = findings
      .slice(0, 3)
      .map((finding) => replacementIn(workspace, finding))
      .find(Boolean);
    return replacement?.text && replacement.text !== replacement.rewrite
      ? { replacement, origin: 'deprecation', learnedFrom: `the message ${code(message, 160)}` }
      : [];
  });
}
