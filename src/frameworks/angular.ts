/** Whether a script has a class that a template uses: Angular's, or one of a framework that is written like it. */
export function isUsedByTemplates(text: string): boolean {
  if (!/^\s*(export )?@[\w.]+\(/m.test(text)) return false;
  return (
    /\btemplate(Url)?\s*:/.test(text) || (text.includes('@angular/core') && /\b(Component|Directive|Pipe)\b/.test(text))
  );
}
