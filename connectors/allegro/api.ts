import { z } from 'zod';
import { address } from '../marketplace/address';
import { type Answer, basicLogin, type Http } from '../marketplace/http';
import type { Context } from '../marketplace/marketplace';
import { type appSecrets, refresh, requestGrant } from '../marketplace/oauth';
import { type Grant, LoginNeeded, type Person } from '../marketplace/tokens';

const MEDIA_TYPE = 'application/vnd.allegro.public.v1+json';
export const cost = { calls: 1 };

export const settings = z.strictObject({
  url: address.default('https://api.allegro.pl'),
  loginUrl: address.default('https://allegro.pl'),
  userAgent: z.string().regex(/^[ -~]+\/[!-~]+ \(\+https?:\/\/[!-~]+\)$/, 'give it as Name/1.0 (+https://example.com)'),
});

export type AllegroContext = Context<z.infer<typeof settings>, z.infer<typeof appSecrets>>;
export type Allegro = Pick<AllegroContext, 'memory' | 'clock'> & Readonly<{ http: Http }>;

const problems = z.object({
  errors: z.array(z.object({ message: z.string().nullish(), userMessage: z.string().nullish() })),
});
const device = z.object({
  device_code: z.string(),
  verification_uri_complete: z.string(),
  interval: z.coerce.number().min(1),
  expires_in: z.coerce.number(),
});

export function openAllegro(context: AllegroContext): Allegro {
  const { url: baseUrl, userAgent } = context.settings;
  const http = context.http({
    baseUrl,
    headers: { accept: MEDIA_TYPE, 'content-type': MEDIA_TYPE, 'user-agent': userAgent, 'accept-language': 'en-US' },
    tokens: logIn(context),
    authorize: ({ headers }, token) => Object.assign(headers, { authorization: `Bearer ${token}` }),
    errorText,
  });
  return { http, memory: context.memory, clock: context.clock };
}

/** Allegro's support asks for the trace id. */
function errorText(answer: Answer): string {
  const words = answer.json(problems).errors.map(({ message, userMessage }) => userMessage ?? message);
  return `${words.join(' ')} (trace-id ${answer.headers['trace-id']})`;
}

function logIn(context: AllegroContext): ReturnType<AllegroContext['tokens']> {
  const { CLIENT_ID: id, CLIENT_SECRET: secret, REFRESH_TOKEN: givenToken } = context.secrets;
  const headers = { authorization: basicLogin(id, secret), 'user-agent': context.settings.userAgent };
  const http = context.http({ baseUrl: context.settings.loginUrl, headers });
  const grant = (form: Record<string, string>): Promise<Grant> =>
    requestGrant(http, { path: '/auth/oauth/token', form, cost: {} });
  return context.tokens({
    encryptWith: secret,
    renew: (stored) => refresh(grant, stored, givenToken),
    async walkThrough(person: Person): Promise<Grant> {
      const offered = (await http({ path: '/auth/oauth/device', form: { client_id: id }, cost: {} })).json(device);
      person.tell(`Open ${offered.verification_uri_complete} as the seller, and confirm.`);
      const form = { grant_type: 'urn:ietf:params:oauth:grant-type:device_code', device_code: offered.device_code };
      for (let waited = 0, seconds = offered.interval; waited < offered.expires_in; waited += seconds) {
        await context.sleep(seconds * 1000);
        try {
          return await grant(form);
        } catch (error) {
          if (!(error instanceof LoginNeeded && /authorization_pending|slow_down/.test(error.message))) throw error;
          if (error.message.includes('slow_down')) seconds += 5;
        }
      }
      throw new LoginNeeded('the seller did not confirm in time');
    },
  });
}
