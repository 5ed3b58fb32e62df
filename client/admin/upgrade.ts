import { parseSettings } from '../../domain/settings';
import { FINISH_UPGRADE, FORMAT_LEVEL } from '../../runtime/codec/format-level';
import type { Log, LogAccess } from '../../runtime/log/log';
import type { Published } from '../../runtime/settings/published-settings';
import { groupOf } from '../../runtime/topic';
import { allTopics } from '../../schemas/topics';
import { retryDeadLetters } from '../dead-letters/dead-letters';
import { openLetters, readLetters } from '../dead-letters/open-letters';
import { deadLetterValue } from '../topics/topic-entries';

/** The services and connectors that have a running replica which could not read this release's format level. */
export async function olderReplicas(log: Log, { formatLevel, settings }: Published): Promise<string[]> {
  if (formatLevel === FORMAT_LEVEL) return [];
  const connectors = parseSettings(settings).channels.map(({ name }) => `connector-${name}`);
  const names = [...new Set(allTopics([]).flatMap(({ reader }) => reader ?? [])), ...connectors];
  const groups = await Promise.all(names.map((name) => log.members(groupOf(name), { waitUntilStable: true })));
  return names.filter((_, index) => groups[index]?.some((member) => member.formatLevel < FORMAT_LEVEL));
}

/** Sends again the input that was dead-lettered only because it came before the format level was raised. */
export async function retryHeldInput(source: LogAccess, dryRun: boolean): Promise<string[]> {
  const ids: number[] = [];
  for await (const page of readLetters(source, await openLetters(source))) {
    for (const { id, record } of page) if (deadLetterValue(record).cause.endsWith(FINISH_UPGRADE)) ids.push(id);
  }
  if (ids.length === 0) return [];
  if (!dryRun) await retryDeadLetters(source, { ids });
  return [`Retry the dead letters that waited for it: ${ids.length}.`];
}
