import type { RunError } from '../system/errors.js';
import { mask } from '../system/secrets.js';

export function describeFailure({ message, remedy }: RunError): string {
  return mask(`nightmend: ${message}\n${remedy}\n`);
}
