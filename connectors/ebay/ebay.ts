import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../schemas/values';
import { type Account, defineMarketplace } from '../marketplace/marketplace';
import { appSecrets } from '../marketplace/oauth';
import { DEFAULT_CALLS_PER_DAY, type EbayContext, openEbay, settings, tradingLimit } from './api';
import { read, search } from './listings';
import { orders, reject } from './orders';
import { Quantities, REVISION_SIZE, ZERO_WOULD_END } from './quantities';
import { DAILY_REVISIONS } from './revisions';

const CALLS = { perSecond: 18, burst: 30 };
const MOST_REVISIONS = 16;

const user = z.object({ User: z.object({ UserID: z.string() }) });

/** `calls` keeps within the strictest of the limits on one seller, which is 300 searches in 15 seconds. */
export const ebay = defineMarketplace({
  name: 'ebay',
  settings,
  secrets: appSecrets,
  limits: {
    trading: tradingLimit(DEFAULT_CALLS_PER_DAY),
    calls: CALLS,
    inventory: { perSecond: 20, burst: 100 },
  },
  open,
});

function open(context: EbayContext): Account {
  const api = openEbay(context);
  const quantities = new Quantities(api);
  // One read serves a whole batch, which is kept to about a second's calls, so that the read is still true at its end.
  const revisions = Math.min(Math.ceil(tradingLimit(context.settings.callsPerDay).perSecond), MOST_REVISIONS);
  return {
    pace: {
      pushSize: revisions * REVISION_SIZE,
      readSize: MOST_REVISIONS * REVISION_SIZE,
      pushesPerSecond: CALLS.perSecond / (revisions + 1),
      concurrency: 2,
      dailyBudget: DAILY_REVISIONS,
      // Pulls take under a third of the day's calls.
      pullIntervalMs: Math.max(10_000, (MINUTE_MS * DEFAULT_CALLS_PER_DAY) / context.settings.callsPerDay),
      orderDelayMs: 2 * MINUTE_MS,
      scanIntervalMs: HOUR_MS,
    },
    async check(): ReturnType<Account['check']> {
      const account = user.parse((await api.trading('GetUser', {})).body).User.UserID;
      return { account, warnings: (await quantities.survivesZero()) ? [] : [ZERO_WOULD_END] };
    },
    listings: () => search(api, {}),
    newListings: (since) =>
      search(api, { StartTimeFrom: formatTime(since), StartTimeTo: formatTime(since + 30 * DAY_MS) }),
    read: (known) => read(api, known),
    push: (changes) => quantities.push(changes),
    orders: (cursor) => orders(api, cursor),
    reject: (rejection) => reject(api, rejection),
  };
}
