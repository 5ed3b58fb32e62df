import { isDeepStrictEqual } from 'node:util';
import { Counter, Gauge } from 'prom-client';
import type { Context } from '../../domain/service';
import type { Settings } from '../../domain/settings';
import { byKeyPart, type Destination, moving, type Relocation } from '../../runtime/backup/relocation';
import { added, integer, optional, record, text, time } from '../../runtime/codec/shape';
import { answer } from '../../runtime/query';
import { type Handlers, timer } from '../../runtime/service';
import { table } from '../../runtime/table';
import { definition } from '../../schemas/messages/definition';
import { ledgerBulk, ledgerLive } from '../../schemas/messages/ledger';
import { terms } from '../../schemas/messages/ledger-stock';
import type { SkusMessage } from '../../schemas/messages/skus';
import { catalogQuery, waitingSkusQuery } from '../../schemas/queries/skus';

const RELEASE_AT_ONCE = 1000;
const ONLY_ROW = '';

const entryShape = record('CatalogEntry', {
  revision: integer,
  name: optional(text),
  terms: optional(terms),
  updatedAt: optional(time),
  definition: added(2, optional(definition), null),
});
const entryTable = table('entry', entryShape);
/** Since when each SKU has had stock and no entry. */
const waitingTable = table('waiting', time);
/** `releaseAt` is set while the SKUs that waited under `catalog-only` are being created. */
const backlogTable = table('backlog', record('Backlog', { skus: integer, releaseAt: optional(time) }), {
  dueAt: (backlog) => backlog.releaseAt,
});
export const TABLES = [entryTable, waitingTable, backlogTable];

export function relocate(to: Destination<Settings>): Relocation {
  const backlogs = new Map<number, number>();
  return {
    moves: [
      byKeyPart(to, entryTable),
      moving(waitingTable, {
        move(sku, since): void {
          const partition = to.put(waitingTable, sku, sku, since);
          backlogs.set(partition, (backlogs.get(partition) ?? 0) + 1);
        },
      }),
      moving(backlogTable, {}),
    ],
    finish(): void {
      for (const [partition, skus] of backlogs) to.putIn(backlogTable, partition, ONLY_ROW, { skus, releaseAt: null });
    },
  };
}

export const skusCreated = new Counter({
  name: 'stockline_skus_created_total',
  help: 'SKUs added to the catalogue.',
  registers: [],
});
export const skusWaiting = new Gauge({
  name: 'stockline_skus_waiting',
  help: 'SKUs that have stock, and are not published until the catalogue names them.',
  registers: [],
});

const BLANK_ENTRY = { revision: 1, name: null, terms: null, updatedAt: null, definition: null };
const NO_TERMS = { channels: null, buffer: null, lowStock: null, backorderLimit: null };

export function openCatalog(context: Context): Handlers<SkusMessage> {
  const entries = context.rows(entryTable);
  const waiting = context.rows(waitingTable);
  const backlogRows = context.rows(backlogTable);
  const backlog = backlogRows.get(ONLY_ROW) ?? { skus: 0, releaseAt: null };
  let created = 0;

  function changeBacklog(skus: number): void {
    backlog.skus += skus;
    backlogRows.put(ONLY_ROW, backlog);
  }

  function noteCreated(sku: string): void {
    created++;
    if (backlog.skus === 0 || waiting.get(sku) === undefined) return;
    waiting.delete(sku);
    changeBacklog(-1);
  }

  function want(sku: string, inbox: typeof ledgerLive): void {
    let entry = entries.get(sku);
    if (!entry && context.settings.newSkus === 'create') {
      entry = BLANK_ENTRY;
      entries.put(sku, entry);
      noteCreated(sku);
    }
    if (entry)
      context.send(inbox, sku, {
        type: 'catalogued',
        sku,
        revision: entry.revision,
        terms: entry.terms,
        definition: entry.definition,
      });
    else if (waiting.get(sku) === undefined) {
      waiting.put(sku, context.now);
      changeBacklog(1);
    }
  }

  function describe({ sku, name, terms, updatedAt, definition }: Extract<SkusMessage, { type: 'described' }>): void {
    const before = entries.get(sku);
    if (updatedAt !== null && updatedAt < (before?.updatedAt ?? updatedAt)) return;
    // A catalogue that is sent whole every night must not rewrite the ledger.
    const news =
      !before || !isDeepStrictEqual(before.terms, terms) || !isDeepStrictEqual(before.definition, definition);
    const revision = (before?.revision ?? 0) + Number(news);
    entries.put(sku, { revision, name, terms, updatedAt, definition });
    if (!before) noteCreated(sku);
    if (news) context.send(ledgerLive, sku, { type: 'catalogued', sku, revision, terms, definition });
  }

  function planRelease(): void {
    const wanted = backlog.skus > 0 && context.settings.newSkus === 'create';
    if (wanted === (backlog.releaseAt !== null)) return;
    backlog.releaseAt = wanted ? context.now : null;
    backlogRows.put(ONLY_ROW, backlog);
  }

  function release(): void {
    for (const [sku] of waiting.scan({ limit: RELEASE_AT_ONCE })) want(sku, ledgerBulk);
    planRelease();
  }

  return {
    handle(message): void {
      if (message.type === 'described') describe(message);
      else want(message.sku, message.type === 'wantedLive' ? ledgerLive : ledgerBulk);
    },
    finish(): void {
      const count = created;
      created = 0;
      context.afterCommit(() => skusCreated.inc(count));
    },
    onSettings: planRelease,
    timers: [timer({ table: backlogTable, fire: release })],
    answers: [
      answer(catalogQuery, ({ sku }) => {
        const entry = entries.get(sku);
        return entry ? { sku, name: entry.name, updatedAt: entry.updatedAt, ...(entry.terms ?? NO_TERMS) } : null;
      }),
      answer(waitingSkusQuery, (page) => waiting.scan(page).map(([sku, since]) => ({ sku, since }))),
    ],
    measure: () => skusWaiting.inc(backlog.skus),
  };
}
