import { z } from 'zod';
import { Throttled } from '../kit/verdict';
import { address } from '../marketplace/address';
import { type Answer, basicLogin, type Http } from '../marketplace/http';
import type { Context, Memory } from '../marketplace/marketplace';
import { type appSecrets, refresh, requestGrant } from '../marketplace/oauth';
import type { RateLimit } from '../marketplace/rate-limits';
import { type Grant, LoginNeeded, type Person } from '../marketplace/tokens';
import { fromXml, integer, repeated, toXml } from './xml';

export const DEFAULT_CALLS_PER_DAY = 5000;
const SCOPES = ['', '/sell.inventory', '/sell.fulfillment'].map(
  (name) => `https://api.ebay.com/oauth/api_scope${name}`,
);
const LOGIN_CODES = ['931', '932', '16110', '17470', '21916984', '21917053'];
const LIMIT_CODES = ['518', '21919144'];

export const settings = z.strictObject({
  url: address.default('https://api.ebay.com'),
  consentUrl: address.default('https://auth.ebay.com'),
  ruName: z.string().min(1).optional(),
  callsPerDay: z.int().min(DEFAULT_CALLS_PER_DAY).default(DEFAULT_CALLS_PER_DAY),
});

export type EbayContext = Context<z.infer<typeof settings>, z.infer<typeof appSecrets>>;

const problem = z.object({
  ErrorCode: z.string(),
  SeverityCode: z.string(),
  ErrorClassification: z.string().optional(),
  ShortMessage: z.string().optional(),
  LongMessage: z.string().optional(),
});
const envelope = z.looseObject({ Ack: z.string(), Errors: repeated(problem) });
const paged = z.object({ PaginationResult: z.object({ TotalNumberOfPages: integer }).optional() });

/** `errors` leaves out warnings, and `reason` has their words. */
export type TradingAnswer = Readonly<{ body: unknown; date: number; errors: readonly string[]; reason: string }>;

export type Ebay = Readonly<{
  /** Calls the Trading API, and returns the errors that are about the request. */
  attempt(call: string, request: Record<string, unknown>): Promise<TradingAnswer>;
  /** The same, but any error is thrown. */
  trading(call: string, request: Record<string, unknown>): Promise<TradingAnswer>;
  inventory: Http;
  postOrder: Http;
  memory: Memory;
  now(): number;
}>;

/** Some of the day's calls may go at once, and the rest are spread over the day. */
export function tradingLimit(callsPerDay: number): RateLimit {
  const burst = Math.max(1000, callsPerDay / 100);
  return { perSecond: (callsPerDay - burst) / 86_400, burst };
}

export function openEbay(context: EbayContext): Ebay {
  const { url: baseUrl, callsPerDay } = context.settings;
  context.limits.adjust('trading', tradingLimit(callsPerDay));
  const tokens = logIn(context);
  const client = (header: string, prefix: string, inspect?: (answer: Answer) => void): Http =>
    context.http({
      baseUrl,
      tokens,
      inspect,
      authorize: ({ headers }, token) => Object.assign(headers, { [header]: prefix + token }),
    });
  const parsed = new WeakMap<Answer, TradingAnswer>();
  const http = client('x-ebay-api-iaf-token', '', (answer) => {
    if (answer.status === 200) parsed.set(answer, readAnswer(answer));
  });

  const attempt: Ebay['attempt'] = async (call, request) => {
    const answer = await http({
      path: '/ws/api.dll',
      headers: {
        'content-type': 'text/xml',
        'x-ebay-api-call-name': call,
        'x-ebay-api-compatibility-level': '1423',
        'x-ebay-api-siteid': '0',
      },
      text: `<?xml version="1.0" encoding="utf-8"?><${call}Request xmlns="urn:ebay:apis:eBLBaseComponents">${toXml(request)}</${call}Request>`,
      cost: { trading: 1, calls: 1 },
      repeatable: call.startsWith('Get'),
    });
    return parsed.get(answer) ?? readAnswer(answer);
  };
  return {
    attempt,
    async trading(call, request): Promise<TradingAnswer> {
      const answer = await attempt(call, request);
      if (answer.errors.length > 0) throw new Error(`${call}: ${answer.reason}`);
      return answer;
    },
    inventory: client('authorization', 'Bearer '),
    postOrder: client('authorization', 'IAF '),
    memory: context.memory,
    now: () => context.clock.now(),
  };
}

/**
 * Pages go by number, so a row that leaves one pulls the later rows forward. Going from the last page to the first
 * then repeats a row, where going forward would skip one.
 */
export async function* pagesOf(
  ebay: Ebay,
  call: string,
  request: Record<string, unknown>,
  size: number,
): AsyncIterable<TradingAnswer> {
  const get = (page: number): Promise<TradingAnswer> =>
    ebay.trading(call, { ...request, Pagination: { EntriesPerPage: size, PageNumber: page } });
  const first = await get(1);
  yield first;
  const pages = paged.parse(first.body).PaginationResult?.TotalNumberOfPages ?? 1;
  if (pages > 1) for (let page = pages; page >= 1; page--) yield await get(page);
}

/** The Trading API fails inside a 200. */
function readAnswer({ text, date }: Answer): TradingAnswer {
  const body = envelope.parse(fromXml(text));
  const problems = body.Errors.filter(({ SeverityCode }) => SeverityCode === 'Error');
  const errors = problems.map(({ ErrorCode }) => ErrorCode);
  const reason = problems.map((each) => `${each.LongMessage ?? each.ShortMessage} (${each.ErrorCode})`).join(' ');
  if (errors.some((code) => LOGIN_CODES.includes(code))) throw new LoginNeeded(reason);
  if (errors.some((code) => LIMIT_CODES.includes(code))) throw new Throttled(null, reason);
  if (problems.some((each) => each.ErrorClassification === 'SystemError')) throw new Error(reason);
  if (body.Ack === 'Failure' && errors.length === 0) throw new Error('eBay failed, and gave no reason');
  return { body, date, errors, reason };
}

function logIn(context: EbayContext): ReturnType<EbayContext['tokens']> {
  const { url: baseUrl, consentUrl, ruName } = context.settings;
  const { CLIENT_ID: id, CLIENT_SECRET: secret, REFRESH_TOKEN: givenToken } = context.secrets;
  const http = context.http({ baseUrl, headers: { authorization: basicLogin(id, secret) } });
  const grant = (form: Record<string, string>): Promise<Grant> =>
    requestGrant(http, { path: '/identity/v1/oauth2/token', form, cost: {} });
  return context.tokens({
    encryptWith: secret,
    renew: (stored) => refresh(grant, stored, givenToken),
    async walkThrough(person: Person): Promise<Grant> {
      if (!ruName) throw new LoginNeeded("set connector.ruName to the application's RuName, or give a refresh token");
      const query = { client_id: id, redirect_uri: ruName, response_type: 'code', scope: SCOPES.join(' ') };
      person.tell(`Open ${consentUrl}/oauth2/authorize?${new URLSearchParams(query)} and agree.`);
      const reached = await person.ask('Paste the address that eBay then sends you to:');
      const code = URL.canParse(reached) && new URL(reached).searchParams.get('code');
      if (!code) throw new LoginNeeded('that is not an address with a code in it');
      return grant({ grant_type: 'authorization_code', code, redirect_uri: ruName });
    },
  });
}
