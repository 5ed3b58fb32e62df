import { placeName } from '../../domain/levels';
import { feedMismatchQuery } from '../../schemas/queries/ledger';
import { listCauses } from '../dead-letters/dead-letters';
import { allDeliveries } from '../queries/deliveries';
import { listSnapshots } from '../queries/snapshots';
import { type Check, MAX_FINDINGS } from './finding';

export const heldSnapshots: Check = async (connection) =>
  (await listSnapshots(connection, { limit: MAX_FINDINGS + 1 }))
    .filter(({ state }) => state === 'held' || state === 'incomplete')
    .sort((a, b) => b.omitted - a.omitted)
    .map(({ snapshotId, warehouse, channel, state, problem, omitted, startedAt, supersededBy }) => ({
      key: [snapshotId, warehouse, channel ?? ''],
      episode: `${startedAt} ${state}`,
      subject: snapshotId,
      message: `${state} in ${placeName({ warehouse, channel })}: ${problem}`,
      remedy: snapshotRemedy(state === 'held', supersededBy),
      since: startedAt,
      size: omitted,
      about: { snapshotId, warehouse, channel: channel ?? undefined },
    }));

function snapshotRemedy(isHeld: boolean, supersededBy: string | null): string {
  if (supersededBy !== null) return `Discard it, because ${supersededBy} is newer.`;
  return isHeld ? 'Approve it if that stock is really gone, or discard it.' : 'Send its missing rows, or discard it.';
}

export const feedMismatches: Check = async ({ queries }) =>
  (await queries.askAll(feedMismatchQuery, null)).flat().map(({ warehouse, problem, advice }) => ({
    key: [warehouse],
    episode: advice,
    subject: warehouse,
    message: problem,
    remedy: `${advice}.`,
    since: null,
    size: 0,
    about: { warehouse },
  }));

/** The longest overdue first. */
export const overdueDeliveries: Check = async (connection) =>
  (await allDeliveries(connection))
    .filter(({ status }) => status === 'overdue')
    .map(({ deliveryId, to, dueAt, incoming }) => ({
      key: [deliveryId],
      episode: dueAt ?? '',
      subject: deliveryId,
      message: `${incoming} of its units have not arrived in ${to}, and are off sale`,
      remedy: 'Have it received, give it a new date, or close it.',
      since: dueAt,
      size: incoming,
      about: { deliveryId, warehouse: to },
    }));

/** One for each cause, the commonest first. */
export const deadLetters: Check = async (connection) =>
  (await listCauses(connection)).map((cause) => ({
    key: [cause.id],
    episode: '',
    subject: `${cause.letters} from ${cause.topic}`,
    message: cause.cause,
    remedy:
      cause.retryable > 0
        ? 'Mend the cause and retry them, or discard them.'
        : 'Have them sent again, and discard them.',
    since: null,
    size: cause.newest,
    about: { cause: cause.id },
    letters: cause,
  }));
