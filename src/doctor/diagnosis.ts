import { asRunError } from '../system/errors.js';

export interface Diagnosis {
  check: string;
  /** `warn`: the night will run, with less than it could. */
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  remedy?: string;
}

export function ok(check: string, detail: string): Diagnosis {
  return { check, status: 'ok', detail };
}

export function warn(check: string, detail: string, remedy: string): Diagnosis {
  return { check, status: 'warn', detail, remedy };
}

export function fail(check: string, detail: string, remedy: string): Diagnosis {
  return { check, status: 'fail', detail, remedy };
}

export function failedBy(check: string, error: unknown): Diagnosis {
  const { message, remedy } = asRunError(error);
  return fail(check, message, remedy);
}
