import type { GeneratedInputs } from './generated-inputs.js';

/** The tag that `standalone` gives a fragment which renders the same as its one element. */
export const NEEDLESS_FRAGMENT = '__NeedlessFragment';

/** What `standalone` puts before a DOM element's tag, to tell it from a component that was given a text as its value. */
export const DOM = 'dom:';

/** What JSX compiles to. It records each element, and changes nothing outside. */
export function elementFactory(inputs: GeneratedInputs): (type: unknown, props: object | null) => unknown {
  const { trace, runContext } = inputs;
  let count = 0;
  return (type, props, ...children: unknown[]) => {
    if (type === NEEDLESS_FRAGMENT) return children[0];
    const entries = Object.entries(props ?? {});
    // A component takes its props by name. The DOM sets attributes in order, and ignores what a handler returns.
    const tag = typeof type === 'string' && type.startsWith(DOM) ? type.slice(DOM.length) : undefined;
    if (!tag) entries.sort(([a], [b]) => (a < b ? -1 : 1));
    else if (!runContext.comparison.usesVue)
      for (const [key, value] of entries) if (/^on[A-Z]/.test(key)) trace.resultIgnored.add(value);
    trace.call('createElement', undefined, [tag ?? type, Object.fromEntries(entries), ...children]);
    return inputs.objectAt(`element ${(count += 1)}`);
  };
}
