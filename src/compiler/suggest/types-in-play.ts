import type TS from 'typescript';
import { unique } from '../../system/lists.js';
import { descendants } from '../nodes.js';
import type { Projects } from '../projects.js';
import type { Operations } from '../protocol.js';
import { ts } from '../typescript.js';

const MAX_SHOWN = 6;
const MAX_TYPE_LENGTH = 80;

function isValue(node: TS.Node): node is TS.Identifier | TS.PropertyAccessExpression {
  const { parent } = node;
  const isOuter =
    !ts.isPropertyAccessExpression(parent) && !(ts.isCallExpression(parent) && parent.expression === node);
  const isRoot = ts.isPropertyAccessExpression(parent) && parent.expression === node;
  return (ts.isIdentifier(node) || ts.isPropertyAccessExpression(node)) && (isOuter || isRoot);
}

/** `user.name: string | null`, for the values in the statement of a finding, the nearest first. */
export function typesInPlay(
  projects: Projects,
  { texts, file, start }: Operations['describe']['request'],
): Operations['describe']['result'] {
  const [config] = projects.configsOf(file);
  const program = config && projects.project(config).withTexts(texts);
  const at = program?.nodeAt(file, start);
  const statement = at && ts.findAncestor(at, ts.isStatement);
  if (!program || !statement) return [];
  const distance = (node: TS.Node): number => Math.abs(node.getStart() - at.getStart());
  const lines = descendants(statement, isValue)
    .filter((node) => /^[\w$.?]+$/.test(node.getText()) && node.getText() !== 'undefined')
    .sort((a, b) => distance(a) - distance(b))
    .flatMap((node) => {
      const type = program.checker.typeToString(program.typeOf(node));
      return type.length <= MAX_TYPE_LENGTH ? `${node.getText()}: ${type}` : [];
    });
  return unique(lines).slice(0, MAX_SHOWN);
}
