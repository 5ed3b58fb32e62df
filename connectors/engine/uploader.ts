import { HOUR_MS } from '../../schemas/values';
import { Refused, Throttled } from '../kit/verdict';
import type { BulkUpload } from '../marketplace/marketplace';
import { listingOf, targetOf, withFall } from './listing-state';
import type { Listings } from './listings';
import type { Engine } from './setup';

const PREFIX = 'upload/';
const CHECK_MS = 30_000;
const IDLE_MS = 5000;
const MOST_UPLOADS = 4;
/** How long an upload is waited for if its id was lost, and if it was not. */
const LOST_UPLOAD_MS = HOUR_MS;
const LONGEST_UPLOAD_MS = 24 * HOUR_MS;

/** Sends a large backlog in bulk, and reads it back afterwards. An upload is known by the time at which it began. */
export async function runUploads(engine: Engine, listings: Listings, bulk: BulkUpload): Promise<number> {
  const { notes, connection } = engine;
  for (const [key, id] of notes.entries(PREFIX)) {
    const upload = Number(key.slice(PREFIX.length));
    const isOverdue = connection.clock.now() - upload >= (id ? LONGEST_UPLOAD_MS : LOST_UPLOAD_MS);
    if (isOverdue || (id && (await bulk.hasEnded(id)))) end(engine, listings, upload);
  }
  const pending = notes.entries(PREFIX).length;
  if (pending >= MOST_UPLOADS) return CHECK_MS;
  if (listings.table.countFitForUpload(bulk.minSize) < bulk.minSize) return pending > 0 ? CHECK_MS : IDLE_MS;
  await submit(engine, listings, bulk);
  return IDLE_MS;
}

async function submit(engine: Engine, listings: Listings, bulk: BulkUpload): Promise<void> {
  const { notes, session, connection, activity } = engine;
  const upload = connection.clock.now();
  const entries = listings.table.find('fitForUpload', 1, bulk.maxSize).filter(([id]) => !listings.pushing.has(id));
  if (entries.length === 0) return;
  const changes = entries.map(([id, row]) => {
    const quantity = targetOf(row, listings.horizon);
    listings.put(id, { ...row, quantity, upload, unsure: true });
    return { listing: listingOf(id, row), quantity };
  });
  for (const [, { sku }] of entries) {
    const isDone = sku !== null && !listings.table.find('ofSku', sku).some(([, row]) => listings.needsPush(row));
    if (isDone) session.pushes.skip(sku);
  }
  // An upload that the next instance did not know of would overwrite its pushes unseen.
  notes.set(PREFIX + upload, '');
  await session.save();
  try {
    notes.set(PREFIX + upload, await bulk.submit(changes));
    activity.lastPushAt = connection.clock.now();
  } catch (error) {
    if (error instanceof Refused || error instanceof Throttled) end(engine, listings, upload);
    throw error;
  }
}

/** Counting the upload as a push that may not show keeps a listing that it failed to set out of the next one. */
function end({ notes, account, connection }: Engine, listings: Listings, upload: number): void {
  for (const [id, row] of listings.table.find('inUpload', upload)) {
    const ended = {
      ...withFall(row, connection.clock.now(), listings.horizon),
      upload: null,
      unsure: true,
      unapplied: 1,
    };
    listings.readSoon(id, { ...ended, readAt: null }, account.pace.applyDelayMs);
  }
  notes.set(PREFIX + upload, null);
}
