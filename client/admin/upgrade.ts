import { parseSettings } from '../../domain/settings';
import { FINISH_UPGRADE, FORMAT_LEVEL } from '../../runtime/codec/format-level';
import type { Log, LogAccess } from '../../runtime/log/log';
import { type Published, requirePublished } from '../../runtime/settings/published-settings';
import { sleep } from '../../runtime/time/clock';
import { groupOf } from '../../runtime/topic';
import { allTopics } from '../../schemas/topics';
import { retryDeadLetters } from '../dead-letters/dead-letters';
import { openLetters, readLetters } from '../dead-letters/open-letters';
import { deadLetterValue } from '../topics/topic-entries';

const POLL_MS = 1000;

/** The services and connectors that have a running replica which could not read this release's format level. */
export async function olderReplicas(log: Log, { formatLevel, settings }: Published): Promise<string[]> {
  if (formatLevel === FORMAT_LEVEL) return [];
  const connectors = parseSettings(settings).channels.map(({ name }) => `connector-${name}`);
  const names = [...new Set(allTopics([]).flatMap(({ reader }) => reader ?? [])), ...connectors];
  const groups = await Promise.all(names.map((name) => log.members(groupOf(name), { waitUntilStable: true })));
  return names.filter((_, index) => groups[index]?.some((member) => member.formatLevel < FORMAT_LEVEL));
}

/** Returns once no older replica is running, and says whether the format level has yet to be raised. */
export async function outwaitOlderReplicas(source: LogAccess): Promise<boolean> {
  const published = await requirePublished(source);
  while ((await olderReplicas(source.log, published)).length > 0) await sleep(source.clock, POLL_MS);
  return published.formatLevel < FORMAT_LEVEL;
}

/** Sends again the input that was dead-lettered only because it came before the format level was raised. */
export async function retryHeldInput(source: LogAccess, dryRun: boolean): Promise<string[]> {
  const ids: number[] = [];
  for await (const page of readLetters(source, await openLetters(source))) {
    for (const { id, record } of page) if (deadLetterValue(record).cause.endsWith(FINISH_UPGRADE)) ids.push(id);
  }
  if (ids.length === 0) return [];
  if (!dryRun) await retryDeadLetters(source, { ids, reason: 'they waited for the format level to be raised' });
  return [`Retry the dead letters that waited for it: ${ids.length}.`];
}
