import { z } from 'zod';
import { address } from '../marketplace/address';
import type { Answer, Http, Request } from '../marketplace/http';
import type { Context } from '../marketplace/marketplace';
import { requestGrant } from '../marketplace/oauth';
import { LoginNeeded } from '../marketplace/tokens';

export const settings = z.strictObject({
  url: address,
  loginUrl: address.default('https://api.amazon.com'),
  sellerId: z.string().regex(/^\w+$/),
  marketplaceId: z.string().regex(/^\w+$/),
});
export const secrets = z.object({ CLIENT_ID: z.string(), CLIENT_SECRET: z.string(), REFRESH_TOKEN: z.string() });
export type AmazonContext = Context<z.infer<typeof settings>, z.infer<typeof secrets>>;

/** Amazon's defaults, for each operation. It takes only five listing feeds in five minutes. */
export const LIMITS = {
  searchListings: { perSecond: 5, burst: 5 },
  getListing: { perSecond: 5, burst: 10 },
  patchListing: { perSecond: 5, burst: 5 },
  // Half of the burst is kept back, because it takes an hour to return and a new instance does not know what was spent.
  searchOrders: { perSecond: 0.0056, burst: 10 },
  getOrder: { perSecond: 0.5, burst: 30 },
  createDocument: { perSecond: 0.5, burst: 15 },
  createFeed: { perSecond: 0.0083, burst: 2 },
  getFeed: { perSecond: 2, burst: 15 },
};

export type Amazon = Pick<AmazonContext, 'settings' | 'clock'> &
  Readonly<{
    call(operation: keyof typeof LIMITS, request: Omit<Request, 'cost'>): Promise<Answer>;
    /** Sends no token, for the addresses that Amazon gives for uploads. */
    anonymous: Http;
  }>;

const problems = z.object({ errors: z.array(z.object({ message: z.string(), details: z.string().optional() })) });

export function openAmazon(context: AmazonContext): Amazon {
  const { CLIENT_ID: client_id, CLIENT_SECRET: client_secret, REFRESH_TOKEN: refresh_token } = context.secrets;
  const anonymous = context.http({ baseUrl: context.settings.loginUrl });
  const form = { grant_type: 'refresh_token', refresh_token, client_id, client_secret };
  const http = context.http({
    baseUrl: context.settings.url,
    headers: { 'user-agent': 'Stockline/1 (Language=TypeScript)' },
    // The refresh token never changes, so the one in the environment always stands.
    tokens: context.tokens({
      encryptWith: client_secret + refresh_token,
      renew: () => requestGrant(anonymous, { path: '/auth/o2/token', form, cost: {} }),
    }),
    authorize: ({ headers }, token) => Object.assign(headers, { 'x-amz-access-token': token }),
    inspect({ status, text }): void {
      if (status === 403 && /access token/i.test(text)) throw new LoginNeeded(`HTTP 403: ${text}`);
    },
    errorText: (answer) =>
      answer
        .json(problems)
        .errors.map(({ message, details = '' }) => `${message} ${details}`)
        .join(' '),
  });
  return {
    settings: context.settings,
    clock: context.clock,
    anonymous,
    async call(operation, request): Promise<Answer> {
      const answer = await http({ ...request, cost: { [operation]: 1 } });
      context.limits.adjust(operation, { perSecond: Number(answer.headers['x-amzn-ratelimit-limit']) });
      return answer;
    },
  };
}
