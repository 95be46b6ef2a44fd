import { walk } from './ast.js';
import { indentAt, startsLine } from './lines.js';
import type { Source } from './source.js';

/** How a file is laid out, going by the majority of what it has. */
export interface FileStyle {
  indent: string;
  braceOnOwnLine: boolean;
  elseOnOwnLine: boolean;
  /** Blocks begin and end with an empty line. */
  paddedBlocks: boolean;
  /** `${ a }` */
  paddedTemplates: boolean;
  /** `if ( a )` */
  paddedParentheses: boolean;
  /** `method () {}` */
  spacedMethods: boolean;
  semicolon: ';' | '';
}

type Vote = Exclude<keyof FileStyle, 'indent'>;

export function detectStyle({ text, program }: Source): FileStyle {
  const indents = new Map<string, number>();
  const votes = new Map<Vote, number>();
  const vote = (on: Vote, yes: boolean, weight = 1): void =>
    void votes.set(on, (votes.get(on) ?? 0) + (yes ? weight : -weight));
  walk(program, (node) => {
    const [start, end] = node.range;
    if (node.type === 'IfStatement') vote('paddedParentheses', /^if ?\( /.test(text.slice(start, start + 5)));
    if (node.type === 'BlockStatement' && text.slice(start, end).includes('\n')) {
      const step = node.body[0] && indentAt(text, node.body[0].range[0]).slice(indentAt(text, end - 1).length);
      if (step) indents.set(step, (indents.get(step) ?? 0) + 1);
      vote('braceOnOwnLine', startsLine(text, start));
      vote('paddedBlocks', /^\{\r?\n\r?\n/.test(text.slice(start, start + 5)));
    } else if (node.type === 'IfStatement' && node.alternate && node.consequent.type === 'BlockStatement') {
      vote('elseOnOwnLine', /^[ \t]*\r?\n/.test(text.slice(node.consequent.range[1], node.alternate.range[0])));
    } else if (node.type === 'TemplateElement' && !node.tail) {
      vote('paddedTemplates', text[end] === ' ');
    } else if (node.type === 'MethodDefinition' || (node.type === 'Property' && node.method)) {
      vote('spacedMethods', text[node.key.range[1]] === ' ');
    } else if (node.type === 'FunctionDeclaration' && node.id) {
      vote('spacedMethods', text[node.id.range[1]] === ' ', 0.01);
    } else if (node.type === 'ExpressionStatement' || node.type === 'ReturnStatement') {
      vote('semicolon', text[end - 1] === ';');
    }
  });
  const wins = (on: Vote): boolean => (votes.get(on) ?? 0) > 0;
  return {
    indent: [...indents].sort(([, a], [, b]) => b - a)[0]?.[0] ?? '  ',
    braceOnOwnLine: wins('braceOnOwnLine'),
    elseOnOwnLine: wins('elseOnOwnLine'),
    paddedBlocks: wins('paddedBlocks'),
    paddedTemplates: wins('paddedTemplates'),
    paddedParentheses: wins('paddedParentheses'),
    spacedMethods: wins('spacedMethods'),
    semicolon: (votes.get('semicolon') ?? 0) < 0 ? '' : ';',
  };
}

/** The line end in use near an offset, since a file may mix them. */
export function lineEndAt(text: string, offset: number): string {
  const next = text.indexOf('\n', offset);
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}
