import { isVue } from '../../frameworks/file-types.js';
import { tagsWithRef } from '../../frameworks/vue-blocks.js';
import { unique } from '../../system/lists.js';
import type { Suggestion } from '../protocol.js';
import type { TypeSite } from '../type-sites.js';
import type { TypedProgram } from '../typed-program.js';
import { ts } from '../typescript.js';
import { EditBuilder } from './edit-builder.js';
import type { TypeWriter } from './type-writer.js';

/** Imports a package's component that Vue's `GlobalComponents` declares, as in `NInput: typeof import('naive-ui')['NInput']`. */
function importGlobalComponent({ checker }: TypedProgram, { names }: TypeWriter, name: string): string | undefined {
  const globals = names.exportOf('vue', 'GlobalComponents');
  const declaration = globals && checker.getDeclaredTypeOfSymbol(globals).getProperty(name)?.valueDeclaration;
  const [, specifier, exported] =
    /typeof import\(['"]([\w@].*)['"]\)\[['"](\w+)/.exec(declaration?.getText() ?? '') ?? [];
  return exported === name ? names.importAs(name, specifier!) : undefined;
}

/** An element's interface, or the instance of a component that the script imports or the project registers. */
function typeOfTag(program: TypedProgram, writer: TypeWriter, tag: string): string | undefined {
  const { checker } = program;
  const elements = writer.names.inScope('HTMLElementTagNameMap');
  const element = elements && checker.getDeclaredTypeOfSymbol(elements).getProperty(tag);
  if (element) return writer.write(checker.getTypeOfSymbol(element));
  const name = tag.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
  const component = writer.names.inScope(name, ts.SymbolFlags.Value);
  // The DOM has globals with the names of common components, such as `Image` and `Text`.
  const isImported = component?.declarations?.every((node) => ts.isExternalModule(node.getSourceFile()));
  return isImported || importGlobalComponent(program, writer, name) ? `InstanceType<typeof ${name}>` : undefined;
}

/** `const input = ref<any>(null)`, which Vue fills from `<input ref="input">`. Nothing where the template names no such ref. */
export function fromTemplateRef(
  program: TypedProgram,
  { holder, node, annotation }: TypeSite,
): Suggestion[] | undefined {
  const file = holder.getSourceFile();
  const variable = holder.parent;
  if (!isVue(program.nameOf(file)) || !ts.isCallExpression(holder) || !ts.isVariableDeclaration(variable))
    return undefined;
  const tags = unique(tagsWithRef(program.textOf(file), variable.name.getText()));
  if (tags.length === 0) return undefined;
  const [tag] = tags;
  if (!tag || tags.length > 1 || node !== annotation || !/^(ref|shallowRef)$/.test(holder.expression.getText()))
    return [];
  const builder = new EditBuilder(program);
  const type = typeOfTag(program, builder.writerAt(node), tag);
  return type ? builder.replace(node, holder.arguments[0]?.getText() === 'null' ? `${type} | null` : type).build() : [];
}
