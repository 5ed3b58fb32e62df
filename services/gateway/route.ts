import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { type Edge, LocalTime, parseGivenTime } from '../../domain/local-time';
import type { Environment } from '../../domain/service';
import { MAX_IDENTIFIER_LENGTH } from '../../runtime/codec/shape';
import type { JsonSchema } from '../../runtime/wire';
import { IDENTIFIER } from '../../runtime/wire/check';
import type { Access } from './access';
import type { Intake } from './intake';
import { readJson } from './json-body';
import { CALLS_AT_ONCE } from './limits';
import { Refusal } from './refusal';
import type { Streams } from './streams/streams';

/** What the routes of one gateway share. */
export type Gateway = Environment & Readonly<{ intake: Intake; streams: Streams }>;

export type Call = Readonly<{ gateway: Gateway; request: FastifyRequest; reply: FastifyReply; body: Buffer }>;

/** One operation. The server and the OpenAPI description are both made from the list of these. */
export type Route = Readonly<{
  method: 'GET' | 'POST';
  /** A parameter is written `{name}`. */
  path: string;
  id: string;
  summary: string;
  access: Access;
  query?: z.ZodObject;
  headers?: Readonly<Record<string, string>>;
  body?: JsonSchema;
  /** The body is a file's bytes, which the route reads for itself. */
  takesFile?: boolean;
  /** Set where a body may be larger than a decision's. */
  maxBodyBytes?: number;
  /** How many calls are worked on at once. Events, webhooks and streams have limits of their own instead. */
  atOnce?: number;
  status: 200 | 202;
  answer: z.ZodType;
  answerType?: string;
  handle(call: Call): Promise<unknown>;
}>;

export type Signature = Readonly<{ method: Route['method']; path: string; input: unknown; answer: unknown }>;

/** `signature` is never set. It tells the console's compiler what a route takes and gives. */
export type TypedRoute<M extends Route['method'], P extends string, I, A> = Route &
  Readonly<{ signature?: { method: M; path: P; input: I; answer: A } }>;

type Definition<F extends z.ZodRawShape, A extends z.ZodType> = Readonly<{
  id: string;
  summary: string;
  input: F;
  answer: A;
  handle(gateway: Gateway, input: z.output<z.ZodObject<F>>): Promise<z.output<A>>;
}>;

/** Names travel in the query and never in the path, where clients and proxies would rewrite `..` and `/`. */
export function read<P extends string, F extends z.ZodRawShape, A extends z.ZodType>(
  path: P,
  route: Definition<F, A>,
): TypedRoute<'GET', P, z.input<z.ZodObject<F>>, z.output<A>> {
  const query = z.strictObject(route.input);
  const handle = ({ gateway, request }: Call): Promise<unknown> => route.handle(gateway, checked(query, request.query));
  const atOnce = CALLS_AT_ONCE['limit' in route.input ? 'list' : 'other'];
  return { ...route, method: 'GET', path, access: 'read', status: 200, query, atOnce, handle };
}

export function write<P extends string, F extends z.ZodRawShape, A extends z.ZodType>(
  path: P,
  route: Definition<F, A>,
): TypedRoute<'POST', P, z.input<z.ZodObject<F>>, z.output<A>> {
  const input = z.strictObject(route.input);
  const handle = ({ gateway, body }: Call): Promise<unknown> => route.handle(gateway, checked(input, readJson(body)));
  const atOnce = CALLS_AT_ONCE.other;
  return { ...route, method: 'POST', path, access: 'write', status: 200, body: schemaOf(input), atOnce, handle };
}

export function checked<T extends z.ZodType>(schema: T, input: unknown): z.output<T> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 5).map(({ path, message }) => [path.join('.'), message.slice(0, 200)]);
  throw new Refusal(400, problems.map((parts) => parts.filter(Boolean).join(': ')).join('; '));
}

export function schemaOf(schema: z.ZodType): JsonSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest as JsonSchema;
}

export const name = z
  .string('is required, once')
  .max(MAX_IDENTIFIER_LENGTH)
  .refine((text) => IDENTIFIER.test(text), 'must not be blank or have a control character');

export const signed = {
  by: name.describe('Who asks for it, for the record.'),
  reason: z.string().describe('Why, for the record.'),
};
export const optionallySigned = { by: signed.by.optional(), reason: signed.reason.optional() };

/** A time with an offset, or a date or time in the seller's zone. Pass it to `instantOf`. */
export function moment(edge: Edge): z.ZodType<number | LocalTime, string> {
  return z
    .string()
    .meta({ examples: ['2026-03-01', '2026-03-01T09:30:00Z'] })
    .transform((text, context) => {
      const time = parseGivenTime(text, edge);
      if (time === null)
        context.addIssue('must be ISO 8601, such as 2026-03-01 or 2026-03-01T09:30:00Z; write + as %2B');
      return time ?? z.NEVER;
    });
}

export function instantOf<T extends number | undefined>(gateway: Gateway, time: T | LocalTime): T | number {
  return time instanceof LocalTime ? time.in(gateway.settings().timeZone) : time;
}

export function limit(usual: number, most: number): z.ZodDefault<z.ZodCoercedNumber> {
  return z.coerce.number().int().min(1).max(most).default(usual);
}
