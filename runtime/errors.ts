/** Each code has one response; see "Failures" in docs/architecture.md. */
export type ErrorCode =
  /** A broker, the registry or a peer did not answer. Trying again later may work. */
  | 'unavailable'
  /** A newer writer took over, or a commit's outcome is unknown. Recover from the journal. */
  | 'fenced'
  /** The offset is not in the partition: it was trimmed, or the topic was recreated. */
  | 'out_of_range'
  /** A record cannot be used. It is dead-lettered. */
  | 'bad_record'
  /** Topics, settings, credentials or stored data need an operator. The message says what to do. */
  | 'misconfigured'
  /** The caller asked for something that makes no sense. */
  | 'usage'
  | 'not_found';

export class StocklineError extends Error {
  override readonly name = 'StocklineError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is StocklineError {
  return error instanceof StocklineError && codes.includes(error.code);
}

function errorsOf(code: ErrorCode): (message: string, options?: ErrorOptions) => StocklineError {
  return (message, options) => new StocklineError(code, message, options);
}

export const wrongUsage = errorsOf('usage');
export const notFound = errorsOf('not_found');
export const unavailable = errorsOf('unavailable');
export const misconfigured = errorsOf('misconfigured');
export const badRecord = errorsOf('bad_record');

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
