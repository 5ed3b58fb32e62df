import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import type { LoadOptions } from '../../client/channels/opening-stock';
import { wrongUsage } from '../../runtime/errors';
import { command, connected } from '../command';
import { type JsonFlag, optionallySigned } from '../options';
import { print, printJson, warn } from '../output';

type ConnectOptions = LoadOptions & JsonFlag & Readonly<{ login?: boolean; all?: boolean }>;

export function declare(program: Command): void {
  const description = "log in to a channel's marketplace, and show what would change there";
  optionallySigned(
    command(program, 'connect <channel>', description, 'stockline connect shop --load-stock --load-catalog'),
  )
    .option('--login', 'walk through the login again, even if the stored one works')
    .option('--load-stock', 'take the opening stock from the listings, for SKUs that have never had any')
    .option('--warehouse <name>', "where that stock is (default: the channel's only warehouse, or main)")
    .option('--load-catalog', "take the listings' titles as the names of SKUs that have no catalogue entry")
    .option('--all', 'print every listing, and not just the first of each kind')
    .option('--json', 'print JSON, with every listing')
    .action(connect);
  command(
    program,
    'channels',
    "show each channel's state, delay, mode, last push, last pull and differences",
    'stockline channels',
  )
    .option('--json', 'print {channels}')
    .action(channels);
}

async function connect(channel: string, options: ConnectOptions): Promise<void> {
  const { surveyChannel } = await import('../../client/channels/survey.js');
  const { fetchTransport: transport } = await import('../../connectors/marketplace/transport.js');
  const { describeSurvey } = await import('../views/channels.js');
  const survey = await connected((connection) =>
    surveyChannel(connection, { ...options, channel, variables: process.env, transport, person: { tell: warn, ask } }),
  );
  await (options.json ? printJson(survey) : print(describeSurvey(survey, options.all ?? false)));
}

async function ask(question: string): Promise<string> {
  warn(question);
  const lines = createInterface({ input: process.stdin });
  try {
    for await (const line of lines) return line.trim();
    throw wrongUsage('the login needs an answer, so run this in a terminal');
  } finally {
    lines.close();
  }
}

async function channels({ json }: JsonFlag): Promise<void> {
  const { listChannelSync } = await import('../../client/channels/channel-sync.js');
  const { publishedSettings } = await import('../../client/admin/settings.js');
  const { describeChannels } = await import('../views/channels.js');
  const views = await connected(async (connection) => listChannelSync(connection, await publishedSettings(connection)));
  await (json ? printJson({ channels: views }) : print(describeChannels(views)));
}
