/** The run cannot go on. Says why, and what to do about it. */
export class RunError extends Error {
  readonly exitCode: number = 1;

  constructor(
    readonly code: string,
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

/** The command line or a config file is wrong. */
export class UsageError extends RunError {
  override readonly exitCode: number = 2;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asRunError(error: unknown): RunError {
  if (error instanceof RunError) return error;
  const { syscall } = (error ?? {}) as NodeJS.ErrnoException;
  if (syscall)
    return new RunError(
      'system',
      messageOf(error),
      'Check that the path exists, its permissions and the free disk space.',
    );
  const stack = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return new RunError('internal', stack, 'This is a bug in nightmend. Please report it with the text above.');
}
