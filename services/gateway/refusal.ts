import { type ErrorCode, StocklineError } from '../../runtime/errors';

const CODES = {
  400: 'bad_request',
  401: 'unauthenticated',
  403: 'forbidden',
  404: 'not_found',
  410: 'gone',
  413: 'too_large',
  415: 'wrong_content_type',
  422: 'bad_event',
  429: 'busy',
  500: 'internal',
  503: 'unavailable',
} as const;

const STATUS_OF: Readonly<Record<ErrorCode, keyof typeof CODES>> = {
  usage: 400,
  bad_record: 422,
  not_found: 404,
  out_of_range: 410,
  unavailable: 503,
  fenced: 503,
  misconfigured: 503,
};

export const REFUSAL_CODES = Object.values(CODES);

/** `index` is the event's place in its batch, from 0. */
export type EventFault = Readonly<{ index: number; message: string }>;

/** An answer other than success. Its message is for the caller. */
export class Refusal extends Error {
  constructor(
    readonly status: keyof typeof CODES,
    message: string,
    readonly faults?: readonly EventFault[],
  ) {
    super(message);
  }

  get body(): object {
    return { error: { code: CODES[this.status], message: this.message, faults: this.faults } };
  }
}

export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof StocklineError) return new Refusal(STATUS_OF[error.code], error.message);
  // These come from fastify, while it reads the request.
  const { statusCode, message } = Object(error);
  if (statusCode >= 400 && statusCode < 500) return new Refusal(400, message);
  return new Refusal(500, "the gateway failed; the cause is in the gateway's log");
}
