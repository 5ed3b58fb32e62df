/** Shopify's Admin GraphQL API: its login, its limit in cost points, and its failures inside a 200. */
import { z } from 'zod';
import { Throttled } from '../kit/verdict';
import { address } from '../marketplace/address';
import type { Answer } from '../marketplace/http';
import type { Context } from '../marketplace/marketplace';
import { requestGrant } from '../marketplace/oauth';
import { LoginNeeded, type Tokens } from '../marketplace/tokens';
import { id } from '../shop';
import { API_VERSION } from './restocked-returns';

export const settings = z.strictObject({
  url: address,
  location: id.pipe(z.string().regex(/^\d+$/, 'give its number')).optional(),
});

const secret = z.string().optional();
export const secrets = z
  .object({ TOKEN: secret, CLIENT_ID: secret, CLIENT_SECRET: secret, REFRESH_TOKEN: secret })
  .refine(
    (given) => given.TOKEN ?? (given.CLIENT_ID && given.CLIENT_SECRET),
    'set CLIENT_ID and CLIENT_SECRET, or TOKEN',
  );

export type ShopifyContext = Context<z.infer<typeof settings>, z.infer<typeof secrets>>;

/** `points` is what the operation is taken to cost until Shopify has said. */
export type Operation<T> = Readonly<{ query: string; points: number; data: z.ZodType<T> }>;
export type Admin = <T>(operation: Operation<T>, variables?: object) => Promise<T>;

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';
const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
export type Page<T> = Readonly<{ pageInfo: z.infer<typeof pageInfo>; nodes: T[] }>;

export function pageOf<T>(node: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({ pageInfo, nodes: z.array(node) });
}

export async function* pagesOf<T>(
  fetch: (after: string | null) => Promise<Page<T>>,
  first?: Page<T>,
): AsyncGenerator<T[]> {
  for (let page = first ?? (await fetch(null)); ; page = await fetch(page.pageInfo.endCursor)) {
    yield page.nodes;
    if (!page.pageInfo.hasNextPage) return;
  }
}

export async function allOf<T>(fetch: (after: string | null) => Promise<Page<T>>, first?: Page<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const nodes of pagesOf(fetch, first)) all.push(...nodes);
  return all;
}

export function gid(type: string, number: string): string {
  return `gid://shopify/${type}/${number}`;
}

const cost = z.object({
  requestedQueryCost: z.number(),
  actualQueryCost: z.number().nullish(),
  throttleStatus: z.object({ maximumAvailable: z.number(), currentlyAvailable: z.number(), restoreRate: z.number() }),
});
const envelope = z.object({
  errors: z
    .array(z.object({ message: z.string(), extensions: z.object({ code: z.string().optional() }).optional() }))
    .default([]),
  extensions: z.object({ cost: cost.optional() }).optional(),
});

/** `date()` is the time of the last answer, by Shopify's clock. */
export function openAdmin(context: ShopifyContext): Readonly<{ admin: Admin; date(): number }> {
  const { limits, secrets: given } = context;
  const statedPoints = new Map<string, number>();
  let date = 0;
  const http = context.http({
    baseUrl: context.settings.url,
    tokens: given.TOKEN ? undefined : tokensOf(context),
    authorize: ({ headers }, token) => Object.assign(headers, { 'x-shopify-access-token': given.TOKEN ?? token }),
    inspect: (answer) => answer.status === 200 && throwErrors(answer),
  });

  async function admin<T>({ query, points: guess, data }: Operation<T>, variables = {}): Promise<T> {
    const points = statedPoints.get(query) ?? guess;
    const path = `/admin/api/${API_VERSION}/graphql.json`;
    const answer = await http({
      path,
      json: { query, variables },
      cost: { points },
      repeatable: query.startsWith('query'),
    });
    const charged = answer.json(envelope).extensions?.cost;
    if (charged) {
      const { maximumAvailable: burst, currentlyAvailable: available, restoreRate: perSecond } = charged.throttleStatus;
      // The cost of a list of ids follows its length, so a short one must not set the price of the next.
      statedPoints.set(query, Math.max(charged.requestedQueryCost, statedPoints.get(query) ?? 0));
      limits.refund('points', points - (charged.actualQueryCost ?? points));
      limits.adjust('points', { burst, available, perSecond });
    }
    date = answer.date;
    return answer.json(z.object({ data })).data;
  }

  return { admin, date: () => date };
}

function throwErrors(answer: Answer): void {
  const { errors, extensions } = answer.json(envelope);
  const message = errors.map((error) => error.message).join('; ');
  const codes = errors.map((error) => error.extensions?.code);
  if (codes.includes('THROTTLED')) {
    const { requestedQueryCost: wanted = 0, throttleStatus: status } = extensions?.cost ?? {};
    throw new Throttled(status ? (wanted - status.currentlyAvailable) / status.restoreRate : null, message);
  }
  if (codes.includes('ACCESS_DENIED')) throw new LoginNeeded(message);
  if (errors.length > 0) throw new Error(message);
}

/** An app of the shop's own organisation logs in with its id and secret alone. Any other has a refresh token, which rotates. */
function tokensOf(context: ShopifyContext): Tokens {
  const { CLIENT_ID = '', CLIENT_SECRET = '', REFRESH_TOKEN } = context.secrets;
  const http = context.http({ baseUrl: context.settings.url });
  return context.tokens({
    encryptWith: CLIENT_SECRET + (REFRESH_TOKEN ?? ''),
    renew(stored): ReturnType<typeof requestGrant> {
      const refreshToken = stored ?? REFRESH_TOKEN;
      const grant: Record<string, string> = refreshToken
        ? { grant_type: 'refresh_token', refresh_token: refreshToken }
        : { grant_type: 'client_credentials' };
      const form = { ...grant, client_id: CLIENT_ID, client_secret: CLIENT_SECRET };
      return requestGrant(http, { path: '/admin/oauth/access_token', form, cost: {} });
    },
  });
}
