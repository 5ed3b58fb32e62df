import type { ChannelSync } from '../../client/channels/channel-sync';
import type { Survey, SurveyedListing } from '../../client/channels/survey';
import type { Standing } from '../../connectors/engine/listing-table';
import { type Cell, formatTable, plural, safeText } from '../output';

const FIRST_ROWS = 20;

type Section = Readonly<{ title: string; heading?: string; last?(listing: SurveyedListing): Cell }>;

const SECTIONS: readonly (readonly [Standing, Section])[] = [
  ['same', { title: 'Already right' }],
  ['different', { title: 'Would change', heading: 'WOULD SHOW', last: ({ available }) => available }],
  ['unknownSku', { title: 'Not touched, as Stockline has no stock record for the SKU on this channel' }],
  ['noSku', { title: 'Not touched, as they have no SKU' }],
  ['leftAlone', { title: 'Left alone', heading: 'WHY', last: ({ leaveAlone }) => leaveAlone }],
];

export function describeSurvey(
  { channel, mode, account, warnings, listings, unlistedSkus, loaded }: Survey,
  all: boolean,
): string {
  const head = [`Logged in to ${account}.`, ...warnings];
  if (loaded.entries !== null) head.push(`Named ${plural(loaded.entries, 'SKU')} in the catalogue.`);
  if (loaded.counts !== null)
    head.push(`Loaded the opening stock of ${plural(loaded.counts, 'SKU')} into ${loaded.warehouse}.`);
  const sections = SECTIONS.flatMap(([standing, { title, heading, last }]) => {
    const own = listings.filter((listing) => listing.standing === standing);
    // Every change is shown, because that is what a person must agree to before going live.
    const shown = all || standing === 'different' ? own : own.slice(0, FIRST_ROWS);
    const rows = shown.map((listing) => [listing.id, listing.sku, listing.title, listing.shows, last?.(listing)]);
    const table = formatTable(['LISTING', 'SKU', 'TITLE', 'SHOWS', ...(heading ? [heading] : [])], rows);
    const rest = own.length > shown.length ? '\nAdd --all for the rest.' : '';
    return own.length === 0 ? [] : `${title}: ${plural(own.length, 'listing')}\n${table}${rest}`;
  });
  const foot = [
    `${plural(listings.length, 'listing')} in all, and ${plural(unlistedSkus, 'SKU')} in stock with no listing.`,
    mode === 'live'
      ? `${channel} is live, so its connector makes these changes.`
      : `${channel} is only watched. To let Stockline change it, set its connector's mode to live and run "stockline apply".`,
  ];
  return [head.map(safeText).join('\n'), ...sections, foot.join('\n')].join('\n\n');
}

export function describeChannels(views: readonly ChannelSync[]): string {
  const rows = views.map(({ channel, state, p99Seconds, marketplace, mode, lastPushAt, lastPullAt, listings }) => [
    channel,
    state,
    p99Seconds === null ? null : `${p99Seconds.toFixed(1)} s`,
    marketplace,
    mode,
    lastPushAt,
    lastPullAt,
    listings && listings.same + listings.different,
    listings?.different,
    listings && listings.noSku + listings.unknownSku,
  ]);
  const headings = [
    'CHANNEL',
    'STATE',
    'P99',
    'MARKETPLACE',
    'MODE',
    'LAST PUSH',
    'LAST PULL',
    'MATCHED',
    'DIFFERENT',
    'UNMATCHED',
  ];
  const differences = views.flatMap(({ channel, differences }) =>
    differences.map(({ id, sku, shows, available }) => [channel, id, sku, shows, available]),
  );
  const problems = views.flatMap(({ channel, problems }) =>
    problems.map((problem) => safeText(`${channel}: ${problem}`)),
  );
  return [
    formatTable(headings, rows),
    differences.length > 0 ? formatTable(['CHANNEL', 'LISTING', 'SKU', 'SHOWS', 'AVAILABLE'], differences) : '',
    problems.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
